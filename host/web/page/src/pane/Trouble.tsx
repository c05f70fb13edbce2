import { troubleOf } from "../state/condition";
import { attempt } from "../state/toasts";
import { call } from "../uhp/link";
import type { PaneSummary } from "../uhp/types";

export function ResumeQueue({ pane: { pane, held, resumes_at_ms } }: { pane: PaneSummary }) {
  if (!held) return null;
  return (
    <button
      title={resumes_at_ms ? "Go on at once, without waiting" : "Let the queued prompts go"}
      onClick={() => void attempt(call("queue.resume", { pane }))}
    >
      Resume queue
    </button>
  );
}

/** Why the agent's work stands still, if it does. */
export function Trouble({ pane }: { pane: PaneSummary }) {
  const trouble = troubleOf(pane);
  if (!trouble) return null;
  return (
    <div class={pane.cause ? "banner failed" : "banner"} role="status">
      <strong>{trouble}</strong>
      {pane.detail && (
        <span class="clip" title={pane.detail}>
          {pane.detail}
        </span>
      )}
      <ResumeQueue pane={pane} />
    </div>
  );
}
