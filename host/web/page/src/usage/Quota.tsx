import { agentOf } from "../state/hive";
import { call } from "../uhp/link";
import { useRead } from "../uhp/useRead";
import { AgentIcon } from "../ui/AgentIcon";
import { timeOf } from "../ui/format";
import { Gauge } from "./Gauge";

/** Each account's limits, as its agents last recorded them. Nothing, if none has. */
export function Quota() {
  const { value } = useRead(
    () => call("quota.list", {}),
    [],
    ({ event }) => event === "pane.activity" || event === "pane.agent_status_changed",
  );
  if (!value?.accounts.length) return null;
  return (
    <section aria-label="Quota">
      <h2>Quota</h2>
      <ul class="list">
        {value.accounts.map(({ agent, profile, seen_at_ms, windows }) => (
          <li class="row account" key={`${agent} ${profile}`}>
            <AgentIcon svg={agentOf(agent)?.icon} />
            <span class="lines">
              <strong class="clip">
                {[agentOf(agent)?.label ?? agent, profile].filter(Boolean).join(" as ")}
              </strong>
              <small class="clip">read at {timeOf(seen_at_ms)}</small>
            </span>
            <div class="gauges">
              {windows.map((window) => (
                <Gauge key={window.minutes} window={window} />
              ))}
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}
