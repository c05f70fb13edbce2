import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { registry } from "../state/hive";
import { attempt, complain } from "../state/toasts";
import { call, place } from "../uhp/link";
import type { AgentOption, KnownAgent } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { AgentIcon } from "../ui/AgentIcon";
import { confirm } from "../ui/Dialog";
import { shortPath } from "../ui/format";
import { Glyph } from "../ui/Glyph";
import { Segments } from "../ui/Segments";
import { configure } from "./configure";

function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  return children ? [<dt>{name}</dt>, <dd class="verbatim">{children}</dd>] : null;
}

function OptionField({ agent, option, more }: { agent: string; option: AgentOption; more: string[] }) {
  const list = useId();
  const store = (value: string) => void configure({ agent, options: { [option.id]: value.trim() } });
  const values = new Set([...option.choices, ...more, ...(option.value ? [option.value] : [])]);
  const choices = [...values].map((value) => <option key={value}>{value}</option>);
  const usual = option.default ?? "The agent's own choice";
  if (!option.free_text) {
    return (
      <select
        aria-label={option.label}
        value={option.value ?? ""}
        onChange={(event) => store(event.currentTarget.value)}
      >
        <option value="">{usual}</option>
        {choices}
      </select>
    );
  }
  return (
    <>
      <input
        aria-label={option.label}
        list={list}
        placeholder={usual}
        defaultValue={option.value ?? ""}
        onChange={(event) => store(event.currentTarget.value)}
      />
      <datalist id={list}>{choices}</datalist>
    </>
  );
}

export async function remove(agent: string): Promise<void> {
  const text = "What hive installed is deleted. Its program, its sessions and your own files stay.";
  if (!(await confirm({ title: `Remove ${agent}?`, text, action: "Remove" }))) return;
  const removed = await attempt(call("registry.remove", { agent }));
  if (removed?.kept?.length) complain(`These files are yours, and were kept:\n${removed.kept.join("\n")}`);
}

function Details({ agent }: { agent: KnownAgent }) {
  const { id, install } = agent;
  const probe = async () =>
    agent.state === "found" ? call("registry.probe", { agent: id, cwd: place.value.cwd }) : undefined;
  const probed = useRead(probe, [id, agent.state]).value;
  const provider = probed?.provider ?? agent.provider;
  const advice = !agent.found && install;
  const installer = advice && install.command;
  return (
    <div class="details">
      <dl class="facts">
        <Fact name="Program">
          {agent.found ? shortPath(agent.found) : `${agent.command} is not on the PATH`}
        </Fact>
        <Fact name="Version">{probed?.version}</Fact>
        <Fact name="Install">{installer && <code>{installer}</code>}</Fact>
        <Fact name="Home page">
          {advice && /^https?:\/\//.test(install.url) && (
            <a href={install.url} target="_blank" rel="noopener noreferrer">
              {install.url}
            </a>
          )}
        </Fact>
        <Fact name="Source">{agent.source}</Fact>
        <Fact name="Signed by">{agent.signer}</Fact>
        <Fact name="Provider">
          {provider && <span class={provider.healthy ? undefined : "bad"}>{provider.detail}</span>}
        </Fact>
        <Fact name="Grants">{agent.grants.join("\n")}</Fact>
        <Fact name="Notes">{[agent.note, probed?.note, ...agent.warnings].filter(Boolean).join("\n")}</Fact>
        {agent.options.map((option) => (
          <Fact key={option.id} name={option.label}>
            <OptionField
              agent={id}
              option={option}
              more={probed?.options.find((it) => it.id === option.id)?.choices ?? []}
            />
          </Fact>
        ))}
      </dl>
      <footer>
        {agent.state === "found" && registry.value?.default !== id && (
          <button onClick={() => void configure({ agent: id, default: true })}>Make it the default</button>
        )}
        {agent.can.remove && <button onClick={() => void remove(id)}>Remove</button>}
      </footer>
    </div>
  );
}

export function AgentRow({ agent }: { agent: KnownAgent }) {
  const [open, setOpen] = useState(false);
  const facts = [
    { found: "Found", not_found: "Not found", off: "Off" }[agent.state],
    registry.value?.default === agent.id && "default",
    agent.source,
    agent.provider?.healthy === false && "its provider fails",
  ];
  type Use = "off" | KnownAgent["open_in"];
  const uses: [Use, string][] = [
    ["off", "Off"],
    ["terminal", "Terminal"],
    ["chat", "Chat"],
  ];
  return (
    <li aria-label={agent.label}>
      <div class="closable">
        <button class="row plain" aria-expanded={open} onClick={() => setOpen(!open)}>
          <AgentIcon svg={agent.icon} />
          <span class="lines">
            <strong class="clip">{agent.label}</strong>
            <small class="clip">{facts.filter(Boolean).join(" · ")}</small>
          </span>
          <Glyph name="chevron" />
        </button>
        <Segments<Use>
          label={`How ${agent.label} opens`}
          value={agent.state === "off" ? "off" : agent.can.chat ? agent.open_in : "terminal"}
          choices={agent.can.chat ? uses : uses.slice(0, 2)}
          onChange={(use) =>
            void configure({
              agent: agent.id,
              enabled: use !== "off",
              open_in: use === "off" ? undefined : use,
            })
          }
        />
      </div>
      {open && <Details agent={agent} />}
    </li>
  );
}
