import { useRef, useState } from "preact/hooks";
import { Chat } from "../chat/Chat";
import { ContextMark, StatusMark } from "../overview/PaneRow";
import { close, switchMode } from "../state/actions";
import { needsPerson } from "../state/condition";
import { agentOf, panes, registry } from "../state/hive";
import { viewOf } from "../state/keys";
import { type View, show } from "../state/route";
import { attempt } from "../state/toasts";
import { call } from "../uhp/link";
import type { PaneSummary } from "../uhp/types";
import { AgentIcon } from "../ui/AgentIcon";
import { shortPath } from "../ui/format";
import { Glyph, GlyphButton } from "../ui/Glyph";
import { HandOver } from "./HandOver";
import { Terminal } from "./Terminal";
import { Trouble } from "./Trouble";

function Move({ pane }: { pane: PaneSummary }) {
  const [busy, setBusy] = useState(false);
  const label = pane.mode === "acp" ? "Move to terminal" : "Move to ACP";
  const move = async () => {
    setBusy(true);
    await attempt(switchMode(pane, pane.mode === "acp" ? "terminal" : "acp"));
    setBusy(false);
  };
  return (
    <button
      class="plain"
      disabled={busy}
      aria-label={label}
      title={`${label}, in the same session`}
      onClick={move}
    >
      <Glyph name="swap" />
      <span class="wide">{label}</span>
    </button>
  );
}

function Ending({ pane, view }: { pane: PaneSummary; view: View }) {
  if (!pane.exit) return pane.note ? <div class="banner">{pane.note}</div> : null;
  const { code, signal } = pane.exit;
  const how =
    signal !== null
      ? `was ended by signal ${signal}`
      : code !== null
        ? `exited with status ${code}`
        : "was lost";
  return (
    <div class="banner" role="status">
      {pane.note ?? `The program ${how}.`}
      {view === "chat" && <button onClick={() => show(pane.pane, "terminal")}>Show its output</button>}
      <button onClick={() => void attempt(call("pane.restart", { pane: pane.pane }))}>Start again</button>
    </div>
  );
}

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
  const agent = agentOf(pane.agent);
  const view = viewOf(pane, asked);
  const other = view === "chat" ? "terminal" : "chat";
  const waiting = panes.value.filter((each) => each !== pane && needsPerson(each)).length;
  const facts = [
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
        {pane.agent && <HandOver pane={pane} />}
        {agent?.can.acp && !pane.exit && <Move pane={pane} />}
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
        <GlyphButton name="close" label="Close this pane" onClick={() => void close(pane)} />
      </header>
      <Ending pane={pane} view={view} />
      <Trouble pane={pane} />
      {view === "chat" ? <Chat pane={pane} /> : <Terminal pane={id} life={life} />}
    </>
  );
}
