import { agentOf } from "../state/hive";
import type { DailyUsage } from "../uhp/types";
import { Chart, type Measure, shadeOf } from "./Chart";
import { counted } from "./figures";
import { Total } from "./Total";

export function Days({ usage, measure }: { usage: DailyUsage; measure: Measure }) {
  const { agents, total } = usage;
  if (agents.length === 0) return <p class="empty">No agent has recorded any tokens in these days.</p>;
  return (
    <>
      <Chart usage={usage} measure={measure} />
      <ul class="list" aria-label="By agent">
        {agents.map((own, place) => (
          <Total
            key={own.agent}
            name={agentOf(own.agent)?.label ?? own.agent}
            shade={shadeOf(place)}
            figures={own.total}
          />
        ))}
        {agents.length > 1 && <Total name="All agents" figures={total} />}
      </ul>
      {usage.cost_note && <small>{usage.cost_note}</small>}
      {total.unpriced > 0 && (
        <small>
          No price is known for {counted(total.unpriced, "request")}. Such a request has no cost here, which
          is not a cost of zero; + and ? mark the figures that leave one out.
        </small>
      )}
    </>
  );
}
