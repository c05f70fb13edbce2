import { command } from "../state/actions";
import { mayAct } from "../uhp/link";
import type { ConversationPage, ListedPane } from "../uhp/types";

/** What the agent is doing, or how its last turn fell short. */
export function Turn({ pane, turn }: { pane: ListedPane; turn: ConversationPage["turn"] }) {
  if (pane.status === "working") return <p class="turn status working">Working…</p>;
  if (pane.status === "blocked" || !turn?.outcome || turn.outcome === "finished") return null;
  const how = turn.outcome === "failed" ? "The turn failed" : "The turn was stopped";
  return (
    <p class="turn">
      <span class={turn.outcome === "failed" ? "bad" : "muted"}>
        {turn.detail ? `${how}: ${turn.detail}` : `${how}.`}
      </span>
      {/* A turn that goes on by itself would be continued twice. */}
      {mayAct.value && pane.status && !pane.resumes_at_ms && (
        <button onClick={() => void command(pane.pane, { type: "continue" })}>Continue</button>
      )}
    </p>
  );
}
