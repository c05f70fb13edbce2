import { agentOf } from "../state/hive";
import type { KnownAgents } from "../uhp/types";
import { shortPath } from "../ui/format";
import { remove } from "./remove";

export function Failures({ failures }: Pick<KnownAgents, "failures">) {
  if (failures.length === 0) return null;
  return (
    <section aria-label="Failed to load">
      <h2 class="bad">Failed to load</h2>
      <ul class="list">
        {failures.map(({ id, path, reason }) => (
          <li key={`${id} ${path}`} class="failure">
            <strong>{id}</strong>
            <small>{shortPath(path)}</small>
            <pre>{reason}</pre>
            {/* Removal goes by id, so it must not hit an agent that did load. */}
            {!agentOf(id) && <button onClick={() => void remove(id)}>Remove</button>}
          </li>
        ))}
      </ul>
    </section>
  );
}
