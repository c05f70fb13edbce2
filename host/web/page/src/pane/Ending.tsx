import type { View } from "../state/addresses";
import { show } from "../state/route";
import { attempt } from "../state/toasts";
import { call, mayAct } from "../uhp/link";
import type { ListedPane } from "../uhp/types";

export function Ending({ pane, view }: { pane: ListedPane; view: View }) {
  if (!pane.exit) return pane.note ? <div class="banner">{pane.note}</div> : null;
  const { code, signal } = pane.exit;
  const how =
    signal !== null
      ? `was ended by signal ${signal}`
      : code !== null
        ? `exited with status ${code}`
        : "was lost";
  return (
    <div class="banner" role="status">
      {pane.note ?? `The program ${how}.`}
      {view === "chat" && <button onClick={() => show(pane.pane, "terminal")}>Show its output</button>}
      {mayAct.value && (
        <button onClick={() => void attempt(call("pane.restart", { pane: pane.pane }))}>Start again</button>
      )}
    </div>
  );
}
