import { useEffect, useState } from "preact/hooks";
import { spawn } from "../state/actions";
import { refreshRegistry, registry } from "../state/hive";
import { describe } from "../state/toasts";
import { panesHere, place } from "../uhp/link";
import { AgentIcon } from "../ui/AgentIcon";
import { Dialog } from "../ui/Dialog";
import { shortPath } from "../ui/format";

export function Start({ onClose }: { onClose: () => void }) {
  const [chosen, choose] = useState<string>();
  const [busy, setBusy] = useState(false);
  const [fault, setFault] = useState("");
  // A program may have been installed since.
  useEffect(refreshRegistry, []);
  const agents = registry.value?.agents.filter((agent) => agent.state === "found" && agent.can.spawn) ?? [];
  const agent = agents.find(({ id }) => id === (chosen ?? registry.value?.default)) ?? agents[0];
  const profiles = registry.value?.profiles.filter((profile) => profile.agent === agent?.id) ?? [];
  const folders = new Set(
    [place.value.cwd, ...(panesHere.value?.panes ?? []).map((pane) => pane.cwd)].map(shortPath),
  );

  if (!agent) {
    return (
      <Dialog title="New agent" onClose={onClose}>
        <p>No agent's program was found on the PATH of hive web.</p>
        <footer>
          <a class="button primary" href="#/settings" onClick={onClose}>
            See how to install one
          </a>
        </footer>
      </Dialog>
    );
  }

  const submit = (form: HTMLFormElement) => {
    const data = new FormData(form);
    const field = (name: string) => String(data.get(name) ?? "").trim() || undefined;
    setBusy(true);
    setFault("");
    spawn({
      agent: agent.id,
      name: field("name"),
      prompt: field("prompt"),
      profile: field("profile"),
      mode: field("acp") ? "acp" : undefined,
      origin: { cwd: field("cwd") ?? "" },
    }).then(
      (started) => (started ? onClose() : setBusy(false)),
      (error) => {
        setFault(describe(error));
        setBusy(false);
      },
    );
  };
  return (
    <Dialog title="New agent" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        <div class="tiles" role="radiogroup" aria-label="Agent">
          {agents.map(({ id, icon, label }) => (
            <label key={id}>
              <input
                type="radio"
                name="agent"
                checked={id === agent.id}
                autofocus={id === agent.id}
                onChange={() => choose(id)}
              />
              <AgentIcon svg={icon} />
              <span class="clip">{label}</span>
            </label>
          ))}
        </div>
        <label class="field">
          Folder
          <input name="cwd" list="folders" defaultValue={shortPath(place.value.cwd)} autocapitalize="off" />
          <datalist id="folders">
            {[...folders].map((folder) => (
              <option value={folder} />
            ))}
          </datalist>
        </label>
        <label class="field">
          Name
          <input name="name" placeholder="Optional" autocomplete="off" autocapitalize="off" />
        </label>
        {profiles.length > 0 && (
          <label class="field">
            Profile
            <select name="profile">
              <option value="">None</option>
              {profiles.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
        <label class="field">
          First prompt
          <textarea name="prompt" rows={3} placeholder="Optional" />
        </label>
        {agent.can.acp && (
          <label class="check">
            <input type="checkbox" name="acp" />
            Run over ACP: replies stream as they are written, and there is no terminal
          </label>
        )}
        {fault && (
          <p class="bad verbatim" role="alert">
            {fault}
          </p>
        )}
        <footer>
          <button class="primary" disabled={busy}>
            {busy ? "Starting…" : "Start"}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
