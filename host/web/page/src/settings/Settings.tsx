import { useEffect } from "preact/hooks";
import { notifies, setNotifies } from "../state/attention";
import { agentOf, refreshRegistry, registry } from "../state/hive";
import { type Theme, theme } from "../state/theme";
import type { KnownAgent, KnownAgents } from "../uhp/types";
import { shortPath } from "../ui/format";
import { Segments } from "../ui/Segments";
import { AgentRow, remove } from "./AgentRow";
import { Catalog, Pending } from "./Catalog";

function Failures({ failures }: Pick<KnownAgents, "failures">) {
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

function Browser() {
  return (
    <section aria-label="This browser">
      <h2>This browser</h2>
      <ul class="list">
        <li class="row">
          <span class="grow">Theme</span>
          <Segments<Theme>
            label="Theme"
            value={theme.value}
            choices={[
              ["system", "System"],
              ["light", "Light"],
              ["dark", "Dark"],
            ]}
            onChange={(value) => (theme.value = value)}
          />
        </li>
        <li class="row">
          <span class="grow">Notify me when an agent asks or finishes</span>
          <button onClick={() => void setNotifies(!notifies.value)}>
            {notifies.value ? "Turn off" : "Turn on"}
          </button>
        </li>
      </ul>
    </section>
  );
}

const rows = (agents: KnownAgent[]) => (
  <ul class="list">
    {agents.map((agent) => (
      <AgentRow key={agent.id} agent={agent} />
    ))}
  </ul>
);

export function Settings() {
  useEffect(refreshRegistry, []);
  const known = registry.value;
  if (!known) return null;
  const here = known.agents.filter((agent) => agent.found);
  const absent = known.agents.filter((agent) => !agent.found);
  return (
    <div class="sheet">
      <header>
        <h1>Settings</h1>
      </header>
      <Failures failures={known.failures} />
      <Pending pending={known.pending} />
      <section aria-label="Agents">
        <h2>Agents</h2>
        {here.length > 0 && rows(here)}
        <details class="absent" open={here.length === 0}>
          <summary>{absent.length} more whose program is not on the PATH</summary>
          {rows(absent)}
        </details>
      </section>
      <Catalog registry={known} />
      <Browser />
      <a class="muted" href="/licences.txt" target="_blank" rel="noopener">
        Third-party licences
      </a>
    </div>
  );
}
