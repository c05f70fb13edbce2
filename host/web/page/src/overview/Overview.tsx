import { notifies, setNotifies } from "../state/attention";
import { groups, needsPerson, panes } from "../state/hive";
import { overlay } from "../state/keys";
import { mayAct } from "../uhp/link";
import { Quota } from "../usage/Quota";
import { GroupHeading } from "./GroupHeading";
import { OverviewItem } from "./OverviewItem";
import { Sessions } from "./Sessions";

export function Overview() {
  if (!panes.value) return null;
  const waiting = panes.value.filter(needsPerson).length;
  return (
    <div class="sheet">
      <header>
        <h1>
          {waiting === 0 ? "Overview" : `${waiting} ${waiting > 1 ? "agents need" : "agent needs"} you`}
        </h1>
        {!notifies.value && <button onClick={() => void setNotifies(true)}>Notify me</button>}
      </header>
      {panes.value.length === 0 && (
        <div class="empty">
          <p>No agent is running.</p>
          {mayAct.value && (
            <button class="primary" onClick={() => (overlay.value = "start")}>
              Start an agent
            </button>
          )}
        </div>
      )}
      {groups.value.map((group) => (
        <section key={group.title} aria-label={group.title}>
          <GroupHeading group={group} />
          {group.stale?.reason && <small class="verbatim">{group.stale.reason}</small>}
          {group.panes.length > 0 && (
            <ul class="list">
              {group.panes.map((pane) => (
                <OverviewItem key={pane.pane} pane={pane} />
              ))}
            </ul>
          )}
        </section>
      ))}
      <Quota />
      {mayAct.value && <Sessions />}
    </div>
  );
}
