import { useEffect, useState } from "preact/hooks";
import type { QuotaWindow } from "../uhp/types";
import { timeOf } from "../ui/format";

const NEARLY_USED = 80;

const DAY_MS = 86_400_000;

function lengthOf(minutes: number): string {
  const [unit, size] =
    minutes % 1440 === 0 ? ["day", 1440] : minutes % 60 === 0 ? ["hour", 60] : ["minute", 1];
  return (minutes / size).toLocaleString(undefined, { style: "unit", unit, unitDisplay: "long" });
}

function useHasPassed(ms: number | null): boolean {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (ms === null || ms <= now) return undefined;
    // A timer cannot wait for weeks.
    const timer = setTimeout(() => setNow(Date.now()), Math.min(ms - Date.now(), DAY_MS));
    return () => clearTimeout(timer);
  }, [ms, now]);
  return ms !== null && ms <= now;
}

export function Gauge({ window: { minutes, used_percent, resets_at_ms } }: { window: QuotaWindow }) {
  const isPast = useHasPassed(resets_at_ms);
  const used = `${Math.round(used_percent)}%`;
  const reset = resets_at_ms === null ? "" : timeOf(resets_at_ms);
  return (
    <div class="gauge">
      <span>{lengthOf(minutes)}</span>
      {/* What has been used since the reset is unknown, so there is no bar. */}
      {!isPast && (
        <progress
          class={used_percent >= NEARLY_USED ? "full" : undefined}
          max={100}
          value={used_percent}
          aria-label={lengthOf(minutes)}
        />
      )}
      <small>
        {isPast
          ? `was reset at ${reset}; ${used} was used before that`
          : `${used} used${reset && `, resets at ${reset}`}`}
      </small>
    </div>
  );
}
