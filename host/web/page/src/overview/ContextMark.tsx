import type { ListedPane } from "../uhp/types";
import { amount } from "../ui/format";

export function ContextMark({ pane }: { pane: ListedPane }) {
  if (!pane.context) return null;
  return (
    <small
      class={pane.context_nearly_full ? "context full" : "context"}
      title={`Context: ${amount(pane.context.used)} of ${amount(pane.context.size)} tokens`}
    >
      {pane.context_percent}% context
    </small>
  );
}
