import { useEffect, useState } from "preact/hooks";
import { handOver } from "../state/actions";
import { refreshRegistry, registryOf } from "../state/hive";
import { describe } from "../state/toasts";
import type { KnownAgent, ListedPane } from "../uhp/types";
import { AgentIcon } from "../ui/AgentIcon";
import { Dialog } from "../ui/Dialog";

interface Successor {
  agent: KnownAgent;
  profile?: string;
}

/** The pane's own agent comes last. It would meet the same limit, and helps only with a full context. */
function successors(pane: ListedPane): Successor[] {
  const { agents = [], profiles = [] } = registryOf(pane.host) ?? {};
  const usable = agents.filter((agent) => agent.state !== "off" && agent.can.spawn);
  const found = usable.filter((agent) => agent.state === "found");
  return [
    ...found.filter(({ id }) => id !== pane.agent).map((agent) => ({ agent })),
    ...usable.flatMap((agent) =>
      profiles.filter((profile) => profile.agent === agent.id).map(({ name }) => ({ agent, profile: name })),
    ),
    ...found.filter(({ id }) => id === pane.agent).map((agent) => ({ agent })),
  ];
}

export function Successors({ pane, onClose }: { pane: ListedPane; onClose: () => void }) {
  const [busy, setBusy] = useState(false);
  const [fault, setFault] = useState("");
  // A program may have been installed since.
  useEffect(refreshRegistry, []);
  const choose = ({ agent, profile }: Successor) => {
    setBusy(true);
    setFault("");
    handOver({ pane: pane.pane, agent: agent.id, profile }).then(onClose, (error) => {
      setFault(describe(error));
      setBusy(false);
    });
  };
  const choices = successors(pane);
  return (
    <Dialog title={`Hand the work of ${pane.label} to`} onClose={onClose}>
      <p class="muted">
        It starts in the same folder with a brief, and takes over the queue. This pane stays.
      </p>
      <ul class="list">
        {choices.map(({ agent, profile }) => (
          <li key={`${agent.id} ${profile}`}>
            {/* The second half of a double click may land here, on what the first half opened. */}
            <button
              class="row"
              disabled={busy}
              onClick={({ detail }) => detail <= 1 && choose({ agent, profile })}
            >
              <AgentIcon svg={agent.icon} />
              <span class="clip grow">{profile ? `${agent.label} as ${profile}` : agent.label}</span>
              {!profile && agent.id === pane.agent && <small>the same, in a new session</small>}
            </button>
          </li>
        ))}
        {choices.length === 0 && (
          <li class="row muted">No agent's program was found on the PATH of hive web.</li>
        )}
      </ul>
      {fault && (
        <p class="bad verbatim" role="alert">
          {fault}
        </p>
      )}
    </Dialog>
  );
}
