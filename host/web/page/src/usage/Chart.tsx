import { useState } from "preact/hooks";
import type { DailyUsage } from "../uhp/types";
import { amount } from "../ui/format";
import { type Figures, costOf, counted, dollars, sum } from "./figures";

export type Measure = "cost" | "tokens";

const SHADES = 6;
const MOST_LABELS = 7;

/** The class that gives the agent at this place its colour. */
export const shadeOf = (place: number) => `shade-${place % SHADES}`;

/** A date such as 2026-03-01, which is no moment and so has no time zone. */
function dayName(date: string): string {
  return new Date(date).toLocaleDateString(undefined, { day: "numeric", month: "short", timeZone: "UTC" });
}

function caption(date: string, day: Figures): string {
  const facts = [`${amount(day.tokens)} tokens`, counted(day.requests, "request"), costOf(day)];
  return `${dayName(date)}: ${day.requests > 0 ? facts.join(" · ") : "nothing"}`;
}

/** A bar for each day, made of a part for each agent. */
export function Chart({ usage, measure }: { usage: DailyUsage; measure: Measure }) {
  const [chosen, choose] = useState<string>();
  const size = (figures: Figures) => (measure === "cost" ? (figures.cost_usd ?? 0) : figures.tokens);
  const days = usage.days.map((date, index) => {
    const parts = usage.agents.map((agent) => agent.days[index] ?? sum([]));
    return { date, parts, total: sum(parts) };
  });
  const most = Math.max(...days.map(({ total }) => size(total)));
  const shown = days.find(({ date }) => date === chosen) ?? days.at(-1);
  const labelStep = Math.ceil(days.length / MOST_LABELS);
  return (
    <figure class="chart">
      <figcaption>{shown && caption(shown.date, shown.total)}</figcaption>
      <div class="axis" aria-hidden="true">
        {most > 0 &&
          [most, most / 2, 0].map((value) => <small>{(measure === "cost" ? dollars : amount)(value)}</small>)}
      </div>
      <div class="bars">
        {days.map(({ date, parts, total }, index) => (
          <button
            key={date}
            aria-label={caption(date, total)}
            aria-pressed={date === shown?.date}
            onClick={() => choose(date)}
            onFocus={() => choose(date)}
            onPointerEnter={() => choose(date)}
          >
            {parts.map(
              (part, place) =>
                size(part) > 0 && (
                  <span
                    class={`part ${shadeOf(place)}`}
                    style={{ height: `${(100 * size(part)) / most}%` }}
                  />
                ),
            )}
            {measure === "cost" && total.unpriced > 0 && (
              <small class="unpriced">{total.cost_usd === null ? "?" : "+"}</small>
            )}
            {(days.length - 1 - index) % labelStep === 0 && <small class="date">{dayName(date)}</small>}
          </button>
        ))}
      </div>
    </figure>
  );
}
