import { useState } from "preact/hooks";
import { agentOf } from "../state/hive";
import { call } from "../uhp/link";
import type { DailyUsage } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { amount } from "../ui/format";
import { Segments } from "../ui/Segments";
import { Chart, type Measure, shadeOf } from "./Chart";
import { type Figures, costOf, counted } from "./figures";
import { Quota } from "./Quota";

const SPANS = ["7", "14", "30"];

function Total({ name, shade, figures }: { name: string; shade?: string; figures: Figures }) {
  return (
    <li class="row total">
      <span class={`swatch ${shade ?? ""}`} />
      <span class="clip grow">{name}</span>
      <small>{amount(figures.tokens)} tokens</small>
      <strong>{costOf(figures)}</strong>
    </li>
  );
}

function Days({ usage, measure }: { usage: DailyUsage; measure: Measure }) {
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

export function Usage() {
  const [span, setSpan] = useState("14");
  const [chosen, choose] = useState<Measure>();
  const { value, fault } = useRead(() => call("usage.report", { days: Number(span) }), [span]);
  const measure = chosen ?? (value?.total.cost_usd === null ? "tokens" : "cost");
  return (
    <div class="sheet">
      <header>
        <h1>Usage</h1>
      </header>
      <section aria-label="Usage by day">
        <header class="choices">
          <Segments<Measure>
            label="Measure"
            value={measure}
            choices={[
              ["cost", "Cost"],
              ["tokens", "Tokens"],
            ]}
            onChange={choose}
          />
          <Segments
            label="Days"
            value={span}
            choices={SPANS.map((days) => [days, `${days} days`])}
            onChange={setSpan}
          />
        </header>
        {fault && (
          <p class="bad verbatim" role="alert">
            {fault}
          </p>
        )}
        {value ? (
          <Days usage={value} measure={measure} />
        ) : (
          !fault && <p class="empty">Adding up the agents' records…</p>
        )}
        {value?.warnings.map((warning) => (
          <small class="verbatim">{warning}</small>
        ))}
      </section>
      <Quota />
    </div>
  );
}
