import { attempt } from "../state/toasts";
import { call } from "../uhp/link";
import type { KnownAgents } from "../uhp/types";
import { install } from "./install";

export function Pending({ pending }: Pick<KnownAgents, "pending">) {
  if (pending.length === 0) return null;
  return (
    <section aria-label="Waiting for your consent">
      <h2>Waiting for your consent</h2>
      <ul class="list">
        {pending.map(({ id, catalog, what }) => (
          <li key={`${catalog} ${id}`} class="row">
            <span class="lines">
              <strong>{id}</strong>
              <small>{what}</small>
            </span>
            <button onClick={() => void attempt(call("registry.consent", { id, catalog, decline: true }))}>
              Decline
            </button>
            <button onClick={() => void attempt(install("registry.consent", id, catalog))}>Review</button>
          </li>
        ))}
      </ul>
    </section>
  );
}
