import { useState } from "preact/hooks";
import { registry } from "../state/hive";
import type { KnownAgent } from "../uhp/types";
import { AgentIcon } from "../ui/AgentIcon";
import { Glyph } from "../ui/Glyph";
import { Segments } from "../ui/Segments";
import { AgentDetails } from "./AgentDetails";
import { configure } from "./configure";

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
      {open && <AgentDetails agent={agent} />}
    </li>
  );
}
