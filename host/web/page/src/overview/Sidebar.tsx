import { groups, registry } from "../state/hive";
import { overlay } from "../state/keys";
import { mayAct } from "../uhp/link";
import { Glyph } from "../ui/Glyph";
import { GlyphButton } from "../ui/GlyphButton";
import { GroupHeading } from "./GroupHeading";
import { PaneRow } from "./PaneRow";

export function Sidebar() {
  const troubles = (registry.value?.failures.length ?? 0) + (registry.value?.pending.length ?? 0);
  return (
    <nav class="sidebar" aria-label="Agents">
      <a class="brand" href="#/" title="Overview (O)">
        <img src="/icon.svg" alt="" />
        hive
      </a>
      {mayAct.value ? (
        <button class="new" title="Start an agent (N)" onClick={() => (overlay.value = "start")}>
          <Glyph name="plus" />
          New agent
        </button>
      ) : (
        <small>Watching only</small>
      )}
      <div class="panes">
        {groups.value.flatMap((group) => [
          <GroupHeading key={`heading ${group.title}`} group={group} />,
          ...group.panes.map((pane) => <PaneRow key={pane.pane} pane={pane} />),
        ])}
      </div>
      <footer>
        <a class="button plain" href="#/tasks" aria-label="Tasks" title="Tasks">
          <Glyph name="check" />
        </a>
        <a class="button plain" href="#/usage" aria-label="Usage" title="Usage and quota (U)">
          <Glyph name="chart" />
          <span class="wide">Usage</span>
        </a>
        <a class="button plain" href="#/settings" aria-label="Settings" title="Settings (S)">
          <Glyph name="settings" />
          <span class="wide">Settings</span>
          {mayAct.value && troubles > 0 && <span class="count">{troubles}</span>}
        </a>
        <span class="wide">
          <GlyphButton name="keys" label="Keyboard" onClick={() => (overlay.value = "keys")} />
        </span>
      </footer>
    </nav>
  );
}
