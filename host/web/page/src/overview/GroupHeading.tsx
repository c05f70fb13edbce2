import { staleness } from "../state/condition";
import type { Group } from "../state/hive";

export function GroupHeading({ group: { title, stale } }: { group: Group }) {
  return <h2 title={stale?.reason ?? undefined}>{stale ? `${title}: ${staleness(stale)}` : title}</h2>;
}
