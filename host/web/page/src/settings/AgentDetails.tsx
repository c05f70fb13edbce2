import { registry } from "../state/hive";
import { call, place } from "../uhp/link";
import type { KnownAgent } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { shortPath } from "../ui/format";
import { configure } from "./configure";
import { Fact } from "./Fact";
import { OptionField } from "./OptionField";
import { remove } from "./remove";

export function AgentDetails({ agent }: { agent: KnownAgent }) {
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
        {agent.options.map((option) => (
          <Fact key={option.id} name={option.label}>
            <OptionField
              agent={id}
              option={option}
              more={probed?.options.find((it) => it.id === option.id)?.choices ?? []}
            />
          </Fact>
        ))}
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
