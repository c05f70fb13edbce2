import { useEffect, useState } from "preact/hooks";
import { call, panesHere } from "../uhp/link";
import { useRead } from "../uhp/useRead";
import { Session } from "./Session";

const FIRST_SHOWN = 8;
const FURTHER_SHOWN = 50;

export function Sessions() {
  const [query, setQuery] = useState("");
  const [shown, setShown] = useState(FIRST_SHOWN);
  const [stints, setStints] = useState(0);
  const running = panesHere.value?.panes.filter((pane) => pane.session && pane.status).length ?? 0;
  // Those that are open are listed too, and left out here.
  const { value } = useRead(
    () => call("history.list", { query, in_messages: query.trim() !== "", limit: shown + running }),
    [query, shown, running, stints],
  );
  // A first search answers with what it has indexed so far, and each call indexes more.
  useEffect(() => {
    if (value?.unread) setStints((count) => count + 1);
  }, [value]);
  const closed = value?.sessions.filter((session) => session.can_resume && !session.pane) ?? [];
  if (closed.length === 0 && !value?.more && query === "" && shown === FIRST_SHOWN) return null;
  return (
    <section aria-label="Earlier sessions">
      <header>
        <h2>Earlier sessions</h2>
        <input
          type="search"
          placeholder="Search"
          aria-label="Search sessions"
          onInput={({ currentTarget }) => {
            setQuery(currentTarget.value);
            setShown(FURTHER_SHOWN);
          }}
        />
      </header>
      <ul class="list">
        {closed.map((session) => (
          <Session key={`${session.agent} ${session.id}`} session={session} />
        ))}
        {Boolean(value?.unread) && <li class="row muted">Sessions still to index: {value?.unread}</li>}
        {closed.length === 0 && !value?.unread && <li class="row muted">No session matches.</li>}
      </ul>
      {value?.more && <button onClick={() => setShown(shown + FURTHER_SHOWN)}>Show more</button>}
    </section>
  );
}
