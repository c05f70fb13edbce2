import { useState } from "preact/hooks";
import { attempt } from "../state/toasts";
import { call } from "../uhp/link";
import type { PaneSummary, QueuedPrompt } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { GlyphButton } from "../ui/Glyph";
import type { Draft } from "./draft";
import { Editor } from "./Editor";

const STATES = { waiting: "Queued", sending: "Sending", in_doubt: "In doubt", failed: "Failed" };

function Entry({ prompt, isHeld, onEdit }: { prompt: QueuedPrompt; isHeld: boolean; onEdit: () => void }) {
  const { id, text, state, note, cut } = prompt;
  const isStuck = state === "failed" || state === "in_doubt";
  return (
    <li>
      <small class={isStuck ? "bad" : undefined} title={note ?? undefined}>
        {isHeld && state === "waiting" ? "Held" : STATES[state]}
      </small>
      <span class="lines">
        <span class="clip">{text}</span>
        {isStuck && <small>{note}</small>}
      </span>
      {isStuck && <button onClick={() => void attempt(call("queue.retry", { id }))}>Send again</button>}
      {state !== "sending" && !cut && <GlyphButton name="edit" label="Edit" onClick={onEdit} />}
      {state !== "sending" && (
        <GlyphButton name="close" label="Remove" onClick={() => void attempt(call("queue.cancel", { id }))} />
      )}
    </li>
  );
}

export function Queue({ pane: { pane, status, held }, draft }: { pane: PaneSummary; draft: Draft }) {
  const [edited, setEdited] = useState<QueuedPrompt>();
  const { value } = useRead(
    () => call("queue.list", { pane }),
    [pane, status],
    ({ event, data }) => event === "queue.changed" && data.pane === pane,
  );
  const prompts = value?.prompts ?? [];
  // The editor outlasts a prompt that goes out meanwhile. Its words then become the draft.
  const hasLeft = edited && !prompts.some(({ id }) => id === edited.id);
  const save = async (id: string, text: string) => {
    if (hasLeft) draft.change({ text: [draft.content.value.text, text].filter(Boolean).join("\n") });
    return Boolean(hasLeft || (await attempt(call("queue.edit", { id, text }))));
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
          <Entry key={prompt.id} prompt={prompt} isHeld={held} onEdit={() => setEdited(prompt)} />
        ),
      )}
    </ul>
  );
}
