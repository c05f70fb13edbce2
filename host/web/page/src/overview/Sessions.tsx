import { useState } from "preact/hooks";
import { panes } from "../state/hive";
import { call } from "../uhp/link";
import type { PastSession } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { Session } from "./Session";

const SESSIONS_SEARCHED = 500;

const SESSIONS_SHOWN = 8;

export function Sessions() {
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
