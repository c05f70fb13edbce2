import { mayAct } from "../uhp/link";
import type { ListedPane } from "../uhp/types";
import { Card } from "./Card";
import { InTerminal } from "./InTerminal";

export function Dialogs({ pane }: { pane: ListedPane }) {
  if (pane.requests.length > 0 || pane.status !== "blocked" || pane.mode === "acp") {
    return pane.requests.map((request) => <Card key={request.id} request={request} />);
  }
  return (
    <div class="card">
      <p class="verbatim asked">{pane.question ?? "The agent has a screen of its own open."}</p>
      {mayAct.value && (
        <footer>
          <InTerminal pane={pane.pane} />
        </footer>
      )}
    </div>
  );
}
