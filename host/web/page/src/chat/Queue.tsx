import { useState } from "preact/hooks";
import { attempt } from "../state/toasts";
import { call, callForAll, hostOf } from "../uhp/link";
import type { ListedPane, QueuedPrompt } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import type { Draft } from "./draft";
import { Editor } from "./Editor";
import { QueueEntry } from "./QueueEntry";

export function Queue({ pane: { pane, status, held }, draft }: { pane: ListedPane; draft: Draft }) {
  const [edited, setEdited] = useState<QueuedPrompt>();
  const { value } = useRead(
    () => callForAll("queue.list", { pane }, "prompts"),
    [pane, status],
    ({ event, data }) => event === "queue.changed" && data.pane === pane,
  );
  const prompts = value?.prompts ?? [];
  // The editor outlasts a prompt that goes out meanwhile. Its words then become the draft.
  const hasLeft = edited && !prompts.some(({ id }) => id === edited.id);
  const save = async (id: string, text: string) => {
    if (hasLeft) draft.change({ text: [draft.content.value.text, text].filter(Boolean).join("\n") });
    return Boolean(hasLeft || (await attempt(call("queue.edit", { id, text }, hostOf(pane)))));
  };
  if (prompts.length === 0 && !edited) return null;
  return (
    <ul class="queue" aria-label="Queue">
      {(hasLeft ? [edited, ...prompts] : prompts).map((prompt) =>
        prompt.id === edited?.id ? (
          <li key={`edited-${prompt.id}`}>
            <Editor
              text={edited.text}
              action={hasLeft ? "It was sent; keep this as a draft" : "Save"}
              onSave={(text) => save(prompt.id, text)}
              onClose={() => setEdited(undefined)}
            />
          </li>
        ) : (
          <QueueEntry
            key={prompt.id}
            pane={pane}
            prompt={prompt}
            isHeld={held}
            onEdit={() => setEdited(prompt)}
          />
        ),
      )}
    </ul>
  );
}
