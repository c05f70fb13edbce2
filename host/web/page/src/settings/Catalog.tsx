// What the catalogs offer, and what waits for consent. Nothing is installed before its terms were shown.
import { useState } from "preact/hooks";
import { attempt } from "../state/toasts";
import { call } from "../uhp/link";
import type { KnownAgents } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { confirm } from "../ui/Dialog";
import { configure } from "./configure";

async function install(method: "registry.install" | "registry.consent", id: string, catalog: string) {
  const terms = await call("registry.review", { id, catalog });
  const lines = [
    `From ${catalog}, ${terms.signer ? `signed by ${terms.signer}` : "unsigned"}.`,
    ...terms.grants,
    ...terms.widens.map((grant) => `New in this version: ${grant}`),
    terms.replaces && `It replaces the agent from ${terms.replaces}.`,
    ...terms.warnings,
  ];
  const title = `Install ${[terms.label, terms.version].filter(Boolean).join(" ")}?`;
  if (await confirm({ title, text: lines.filter(Boolean).join("\n"), action: "Install" })) {
    await call(method, { id, catalog, digest: terms.digest });
  }
}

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
