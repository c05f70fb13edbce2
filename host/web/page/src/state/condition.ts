// What stands in a pane's way, in this browser's time zone. The server says what it is.
import type { ListedHost, ListedPane } from "../uhp/types";
import { timeOf } from "../ui/format";

/** Why its work stands still and until when, without the agent's own words. */
export function troubleOf({ obstacle, resumes_at_ms, held }: ListedPane): string | undefined {
  if (!obstacle) return undefined;
  const next = resumes_at_ms ? `goes on at ${timeOf(resumes_at_ms)}` : held && "queue held";
  return [obstacle.charAt(0).toUpperCase() + obstacle.slice(1), next].filter(Boolean).join(", ");
}

export function staleness({ last_seen_ms, reason }: ListedHost): string {
  if (last_seen_ms) return `stale, last seen at ${timeOf(last_seen_ms)}`;
  return reason ? "not reached" : "connecting…";
}
