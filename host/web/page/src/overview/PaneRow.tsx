import { conditionOf, troubleOf } from "../state/condition";
import { agentOf } from "../state/hive";
import { paneAddress, route } from "../state/route";
import type { PaneSummary } from "../uhp/types";
import { AgentIcon } from "../ui/AgentIcon";
import { amount, baseName, moment } from "../ui/format";

export function StatusMark({ pane }: { pane: PaneSummary }) {
  const state = pane.exit ? "ended" : conditionOf(pane);
  const since = pane.since_ms ? `since ${moment(pane.since_ms)}` : undefined;
  return (
    state && (
      <span class={`status ${state}`} title={since}>
        {state}
      </span>
    )
  );
}

/** From this percentage on, a context is nearly full. */
const FULL_CONTEXT = 80;

export function ContextMark({ pane: { context } }: { pane: PaneSummary }) {
  if (!context) return null;
  const percent = Math.min(Math.round((100 * context.used) / context.size), 100);
  return (
    <small
      class={percent >= FULL_CONTEXT ? "context full" : "context"}
      title={`Context: ${amount(context.used)} of ${amount(context.size)} tokens`}
    >
      {percent}% context
    </small>
  );
}

/** What the agent asks or does, else where it is. */
function activity(pane: PaneSummary): string {
  const helpers = pane.subagents.filter((subagent) => subagent.running).length;
  const where = [baseName(pane.cwd), pane.branch].filter(Boolean).join(" · ");
  const parts = [
    pane.question ?? pane.detail ?? pane.tool ?? pane.note ?? where,
    helpers > 0 && `${helpers} sub-agent${helpers > 1 ? "s" : ""}`,
    pane.queued > 0 && `${pane.queued} queued`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function PaneRow({ pane }: { pane: PaneSummary }) {
  const isOpen = route.value.page === "pane" && route.value.pane === pane.pane;
  const trouble = troubleOf(pane);
  return (
    <a class="row" href={paneAddress(pane.pane)} aria-current={isOpen ? "page" : undefined}>
      <AgentIcon svg={agentOf(pane.agent)?.icon} />
      <span class="lines">
        <strong class="clip">{pane.label}</strong>
        {trouble && <small class={pane.cause ? "bad" : undefined}>{trouble}</small>}
        <small class="clip">{activity(pane)}</small>
      </span>
      <span class="marks">
        <StatusMark pane={pane} />
        <ContextMark pane={pane} />
      </span>
    </a>
  );
}
