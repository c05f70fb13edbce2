import { staleness } from "../state/condition";
import type { ListedHost } from "../uhp/types";

export function StaleNotice({ host }: { host: ListedHost }) {
  return (
    <div class="empty" role="status">
      <strong>{`${host.name}: ${staleness(host)}`}</strong>
      <p class="verbatim">{host.reason}</p>
      <p>hive keeps trying, and this pane shows again by itself.</p>
    </div>
  );
}
