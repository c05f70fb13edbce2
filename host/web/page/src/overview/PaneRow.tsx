import { WorkMarks } from "../changes/WorkMarks";
import { paneAddress } from "../state/addresses";
import { troubleOf } from "../state/condition";
import { agentOf } from "../state/hive";
import { route } from "../state/route";
import type { ListedPane } from "../uhp/types";
import { AgentIcon } from "../ui/AgentIcon";
import { baseName } from "../ui/format";
import { ContextMark } from "./ContextMark";
import { StatusMark } from "./StatusMark";

/** What the agent asks or does. */
function activity(pane: ListedPane): string {
  const helpers = pane.subagents.filter((subagent) => subagent.running).length;
  const parts = [
    pane.question ?? pane.detail ?? pane.tool ?? pane.note,
    helpers > 0 && `${helpers} sub-agent${helpers > 1 ? "s" : ""}`,
    pane.queued > 0 && `${pane.queued} queued`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function PaneRow({ pane }: { pane: ListedPane }) {
  const isOpen = route.value.page === "pane" && route.value.pane === pane.pane;
  const [agent, trouble, doing] = [agentOf(pane.agent, pane.host), troubleOf(pane), activity(pane)];
  const whereabouts = [pane.host, agent?.label ?? pane.agent, baseName(pane.cwd), pane.branch];
  return (
    <a class="row" href={paneAddress(pane.pane)} aria-current={isOpen ? "page" : undefined}>
      <AgentIcon svg={agent?.icon} />
      <span class="lines">
        <strong class="clip">{pane.label}</strong>
        <small class="clip">{whereabouts.filter(Boolean).join(" · ")}</small>
        {trouble && <small class={pane.cause ? "bad" : undefined}>{trouble}</small>}
        {doing && <small class="clip">{doing}</small>}
        <WorkMarks pane={pane} />
      </span>
      <span class="marks">
        <StatusMark pane={pane} />
        <ContextMark pane={pane} />
        {pane.memory_in_words && <small title="Memory">{pane.memory_in_words}</small>}
      </span>
    </a>
  );
}
