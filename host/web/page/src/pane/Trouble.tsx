import { troubleOf } from "../state/condition";
import type { ListedPane } from "../uhp/types";
import { ResumeQueue } from "./ResumeQueue";

/** Why the agent's work stands still, if it does. */
export function Trouble({ pane }: { pane: ListedPane }) {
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
