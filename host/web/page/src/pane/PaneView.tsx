import { useRef } from "preact/hooks";
import { Chat } from "../chat/Chat";
import { ContextMark } from "../overview/ContextMark";
import { StatusMark } from "../overview/StatusMark";
import { type View, changesAddress } from "../state/addresses";
import { agentOf, needsPerson, panes, registry, registryOf } from "../state/hive";
import { viewOf } from "../state/keys";
import { show } from "../state/route";
import { hostOf, hosts, mayAct } from "../uhp/link";
import { AgentIcon } from "../ui/AgentIcon";
import { shortPath } from "../ui/format";
import { Glyph } from "../ui/Glyph";
import { Ending } from "./Ending";
import { PaneActions } from "./PaneActions";
import { ScreenText } from "./ScreenText";
import { StaleNotice } from "./StaleNotice";
import { Terminal } from "./Terminal";
import { Trouble } from "./Trouble";

/** Counts how often the pane's program has started again. */
function useLife(ended: boolean): number {
  const seen = useRef({ ended, life: 0 }).current;
  if (seen.ended && !ended) seen.life += 1;
  seen.ended = ended;
  return seen.life;
}

export function PaneView({ id, view: asked }: { id: string; view?: View }) {
  const pane = panes.value?.find((other) => other.pane === id);
  const life = useLife(Boolean(pane?.exit));
  // Showing the terminal resizes it, so that waits until the settings say that it is wanted.
  if (!panes.value || !registry.value) return null;
  const stale = hosts.value.find((host) => host.stale && host.name === hostOf(id));
  if (!pane && stale) return <StaleNotice host={stale} />;
  if (!pane) {
    return (
      <div class="empty">
        <p>This pane is closed.</p>
        <a class="button" href="#/">
          Back to the overview
        </a>
      </div>
    );
  }
  if (!stale && !registryOf(pane.host)) return null;
  const agent = agentOf(pane.agent, pane.host);
  const view = viewOf(pane, asked);
  const other = view === "chat" ? "terminal" : "chat";
  const waiting = panes.value.filter((each) => each !== pane && needsPerson(each)).length;
  const facts = [
    pane.host,
    agent?.label !== pane.label && agent?.label,
    pane.mode === "acp" && "ACP",
    pane.access && `${pane.access.replace("_", " ")} access`,
    shortPath(pane.cwd),
    pane.branch,
  ];
  return (
    <>
      <header class="toolbar">
        <a class="button plain narrow" href="#/" aria-label="Overview">
          <Glyph name="back" />
          {waiting > 0 && <span class="count">{waiting}</span>}
        </a>
        <AgentIcon svg={agent?.icon} />
        <div class="lines">
          <h1 class="clip">{pane.label}</h1>
          <small class="clip">{facts.filter(Boolean).join(" · ")}</small>
        </div>
        <span class="wide marks">
          <ContextMark pane={pane} />
        </span>
        <StatusMark pane={pane} />
        {(view === "chat" ? pane.mode !== "acp" : pane.agent) && (
          <button
            aria-label={`Show the ${other}`}
            title={`Show the ${other} (Ctrl+\`)`}
            onClick={() => show(id, other)}
          >
            <Glyph name={other} />
            <span class="wide capital">{other}</span>
          </button>
        )}
        {pane.changes && !stale && (
          <a
            class="button plain"
            href={changesAddress(id)}
            aria-label="Changes"
            title="Review, undo and land"
          >
            <Glyph name="edit" />
            <span class="wide">Changes</span>
          </a>
        )}
        {mayAct.value && !stale && <PaneActions pane={pane} />}
      </header>
      <Ending pane={pane} view={view} />
      <Trouble pane={pane} />
      {stale && <StaleNotice host={stale} />}
      {!stale && view === "chat" && <Chat pane={pane} />}
      {!stale &&
        view === "terminal" &&
        (mayAct.value ? <Terminal pane={id} life={life} /> : <ScreenText pane={id} />)}
    </>
  );
}
