import { useEffect } from "preact/hooks";
import { refreshRegistry, registry } from "../state/hive";
import type { KnownAgent } from "../uhp/types";
import { AgentRow } from "./AgentRow";
import { Catalog } from "./Catalog";
import { Failures } from "./Failures";
import { Pending } from "./Pending";

const rows = (agents: KnownAgent[]) => (
  <ul class="list">
    {agents.map((agent) => (
      <AgentRow key={agent.id} agent={agent} />
    ))}
  </ul>
);

export function Agents() {
  useEffect(refreshRegistry, []);
  const known = registry.value;
  if (!known) return null;
  const here = known.agents.filter((agent) => agent.found);
  const absent = known.agents.filter((agent) => !agent.found);
  return (
    <>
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
    </>
  );
}
