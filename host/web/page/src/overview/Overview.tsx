import { useState } from "preact/hooks";
import { Card } from "../chat/Card";
import { ResumeQueue } from "../pane/Trouble";
import { close, spawn } from "../state/actions";
import { notifies, setNotifies } from "../state/attention";
import { needsPerson } from "../state/condition";
import { agentOf, groups, panes, requests } from "../state/hive";
import { overlay } from "../state/keys";
import { attempt } from "../state/toasts";
import { call, place } from "../uhp/link";
import type { PastSession } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { AgentIcon } from "../ui/AgentIcon";
import { moment, shortPath } from "../ui/format";
import { GlyphButton } from "../ui/Glyph";
import { Quota } from "../usage/Quota";
import { PaneRow } from "./PaneRow";

const SESSIONS_SEARCHED = 500;
const SESSIONS_SHOWN = 8;

function Session({ session }: { session: PastSession }) {
  const [busy, setBusy] = useState(false);
  const resume = async () => {
    setBusy(true);
    const origin = { cwd: session.cwd ?? place.value.cwd };
    await attempt(spawn({ agent: session.agent, continues: { session: session.id }, origin }));
    setBusy(false);
  };
  return (
    <li class="row">
      <AgentIcon svg={agentOf(session.agent)?.icon} />
      <span class="lines">
        <span class="clip">{session.title ?? session.id}</span>
        <small class="clip">
          {moment(session.updated_ms)} · {shortPath(session.cwd ?? "")}
        </small>
      </span>
      <button disabled={busy} onClick={resume}>
        Resume
      </button>
    </li>
  );
}

function Sessions() {
  const [query, setQuery] = useState("");
  const { value } = useRead(() => call("history.list", { limit: SESSIONS_SEARCHED }), [panes.value?.length]);
  const closed = value?.sessions.filter((session) => session.can_resume && !session.pane) ?? [];
  if (closed.length === 0) return null;
  const matches = ({ agent, title, cwd, id }: PastSession) =>
    [agent, title, cwd, id].join(" ").toLowerCase().includes(query.trim().toLowerCase());
  const shown = closed.filter(matches).slice(0, SESSIONS_SHOWN);
  return (
    <section aria-label="Earlier sessions">
      <header>
        <h2>Earlier sessions</h2>
        <input
          type="search"
          placeholder="Search"
          aria-label="Search sessions"
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </header>
      <ul class="list">
        {shown.map((session) => (
          <Session key={`${session.agent} ${session.id}`} session={session} />
        ))}
        {shown.length === 0 && <li class="row muted">No session matches.</li>}
      </ul>
    </section>
  );
}

export function Overview() {
  if (!panes.value) return null;
  const waiting = panes.value.filter(needsPerson).length;
  return (
    <div class="sheet">
      <header>
        <h1>
          {waiting === 0 ? "Overview" : `${waiting} ${waiting > 1 ? "agents need" : "agent needs"} you`}
        </h1>
        {!notifies.value && <button onClick={() => void setNotifies(true)}>Notify me</button>}
      </header>
      {panes.value.length === 0 && (
        <div class="empty">
          <p>No agent is running.</p>
          <button class="primary" onClick={() => (overlay.value = "start")}>
            Start an agent
          </button>
        </div>
      )}
      {groups.value.map((group) => (
        <section key={group.title} aria-label={group.title}>
          <h2>{group.title}</h2>
          <ul class="list">
            {group.panes.map((pane) => (
              <li key={pane.pane}>
                <div class="closable">
                  <PaneRow pane={pane} />
                  <span class="wide">
                    <ResumeQueue pane={pane} />
                  </span>
                  <GlyphButton name="close" label={`Close ${pane.label}`} onClick={() => void close(pane)} />
                </div>
                {requests.value
                  .filter((request) => request.pane === pane.pane)
                  .map((request) => (
                    <Card key={request.id} request={request} />
                  ))}
              </li>
            ))}
          </ul>
        </section>
      ))}
      <Quota />
      <Sessions />
    </div>
  );
}
