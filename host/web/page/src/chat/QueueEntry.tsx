import { attempt } from "../state/toasts";
import { call, hostOf, mayAct } from "../uhp/link";
import type { QueuedPrompt } from "../uhp/types";
import { GlyphButton } from "../ui/GlyphButton";

const STATES = { waiting: "Queued", sending: "Sending", in_doubt: "In doubt", failed: "Failed" };

interface Props {
  pane: string;
  prompt: QueuedPrompt;
  isHeld: boolean;
  onEdit: () => void;
}

export function QueueEntry({ pane, prompt, isHeld, onEdit }: Props) {
  const { id, text, state, note, cut } = prompt;
  const isStuck = state === "failed" || state === "in_doubt";
  const canChange = mayAct.value && state !== "sending";
  return (
    <li>
      <small class={isStuck ? "bad" : undefined} title={note ?? undefined}>
        {isHeld && state === "waiting" ? "Held" : STATES[state]}
      </small>
      <span class="lines">
        <span class="clip">{text}</span>
        {isStuck && <small>{note}</small>}
      </span>
      {isStuck && canChange && (
        <button onClick={() => void attempt(call("queue.retry", { id }, hostOf(pane)))}>Send again</button>
      )}
      {canChange && !cut && <GlyphButton name="edit" label="Edit" onClick={onEdit} />}
      {canChange && (
        <GlyphButton
          name="close"
          label="Remove"
          onClick={() => void attempt(call("queue.cancel", { id }, hostOf(pane)))}
        />
      )}
    </li>
  );
}
