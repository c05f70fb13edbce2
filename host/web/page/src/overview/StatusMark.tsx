import type { ListedPane } from "../uhp/types";
import { moment } from "../ui/format";

export function StatusMark({ pane }: { pane: ListedPane }) {
  const state = pane.exit ? "ended" : pane.condition;
  const since = pane.since_ms ? `since ${moment(pane.since_ms)}` : undefined;
  return (
    state && (
      <span class={`status ${state}`} title={since}>
        {state}
      </span>
    )
  );
}
