import { attempt } from "../state/toasts";
import { call, mayAct } from "../uhp/link";
import type { ListedPane } from "../uhp/types";

export function ResumeQueue({ pane: { pane, held, resumes_at_ms } }: { pane: ListedPane }) {
  if (!held || !mayAct.value) return null;
  return (
    <button
      title={resumes_at_ms ? "Go on at once, without waiting" : "Let the queued prompts go"}
      onClick={() => void attempt(call("queue.resume", { pane }))}
    >
      Resume queue
    </button>
  );
}
