import { useState } from "preact/hooks";
import { call } from "../uhp/link";
import { useRead } from "../uhp/useRead";
import { Segments } from "../ui/Segments";
import type { Measure } from "./Chart";
import { Days } from "./Days";
import { Quota } from "./Quota";

const SPANS = ["7", "14", "30"];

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
