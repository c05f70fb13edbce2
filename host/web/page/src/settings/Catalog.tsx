// What the catalogs offer, and what waits for consent. Nothing is installed before its terms were shown.
import { useState } from "preact/hooks";
import { attempt } from "../state/toasts";
import { call } from "../uhp/link";
import type { KnownAgents } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { configure } from "./configure";
import { install } from "./install";

export function Catalog({ registry }: { registry: KnownAgents }) {
  const [fetching, setFetching] = useState(false);
  const [fetchWarnings, setFetchWarnings] = useState<string[]>([]);
  const { value, fault } = useRead(() => call("registry.offers", { refresh: false }), [registry, fetching]);
  const fetchIndexes = async () => {
    setFetching(true);
    setFetchWarnings((await attempt(call("registry.offers", { refresh: true })))?.warnings ?? []);
    setFetching(false);
  };
  const warnings = new Set([fault, ...fetchWarnings, ...(value?.warnings ?? [])].filter(Boolean));
  return (
    <section aria-label="Catalogs">
      <header>
        <h2>Catalogs</h2>
        <button disabled={fetching} onClick={fetchIndexes}>
          Check for updates
        </button>
      </header>
      <ul class="list">
        <li class="row">
          <label class="check">
            <input
              type="checkbox"
              checked={registry.auto_add}
              onChange={(event) => void configure({ auto_add: event.currentTarget.checked })}
            />
            Add an agent from a catalog when its program is found
          </label>
        </li>
        {value?.offers.map(({ id, label, version, catalog, installed, unavailable }) => (
          <li key={`${catalog} ${id}`} class="row">
            <span class="lines">
              <strong>{label}</strong>
              <small>
                {[version, catalog, unavailable, installed && `${installed} is installed`]
                  .filter(Boolean)
                  .join(" · ")}
              </small>
            </span>
            {!unavailable && installed !== version && (
              <button onClick={() => void attempt(install("registry.install", id, catalog))}>
                {installed ? "Update" : "Install"}
              </button>
            )}
          </li>
        ))}
        {[...warnings].map((warning) => (
          <li class="row bad">{warning}</li>
        ))}
      </ul>
    </section>
  );
}
