import { useState } from "preact/hooks";
import { command } from "../state/actions";
import { requests } from "../state/hive";
import { paneAddress } from "../state/route";
import { call } from "../uhp/link";
import type { ConversationChoices, ConversationPage, PaneSummary } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { Glyph } from "../ui/Glyph";
import { Card } from "./Card";
import { Composer } from "./Composer";
import { useConversation } from "./conversation";
import { useDraft } from "./draft";
import { returnToPrompt } from "./focus";
import { useFollowing } from "./following";
import { Queue } from "./Queue";
import { Standing } from "./Standing";
import { Thread } from "./Thread";

const NO_CHOICES: ConversationChoices = { models: [], commands: [], can_edit: false };

/** What the agent is doing, or how its last turn fell short. */
function Turn({ pane, turn }: { pane: PaneSummary; turn: ConversationPage["turn"] }) {
  if (pane.status === "working") return <p class="turn status working">Working…</p>;
  if (pane.status === "blocked" || !turn?.outcome || turn.outcome === "finished") return null;
  const how = turn.outcome === "failed" ? "The turn failed" : "The turn was stopped";
  return (
    <p class="turn">
      <span class={turn.outcome === "failed" ? "bad" : "muted"}>
        {turn.detail ? `${how}: ${turn.detail}` : `${how}.`}
      </span>
      {/* A turn that goes on by itself would be continued twice. */}
      {pane.status && !pane.resumes_at_ms && (
        <button onClick={() => void command(pane.pane, { type: "continue" })}>Continue</button>
      )}
    </p>
  );
}

function Dialogs({ pane }: { pane: PaneSummary }) {
  const own = requests.value.filter((request) => request.pane === pane.pane);
  if (own.length > 0 || pane.status !== "blocked" || pane.mode === "acp") {
    return own.map((request) => <Card key={request.id} request={request} />);
  }
  return (
    <div class="card">
      <p class="verbatim asked">{pane.question ?? "The agent has a screen of its own open."}</p>
      <footer>
        <a class="button" href={paneAddress(pane.pane, "terminal")}>
          Answer in the terminal
        </a>
      </footer>
    </div>
  );
}

export function Chat({ pane }: { pane: PaneSummary }) {
  const id = pane.pane;
  const conversation = useConversation(id);
  const draft = useDraft(id);
  const { scroller, isAway, toFoot } = useFollowing();
  const [isDropping, setDropping] = useState(false);
  const options = useRead(
    () => call("conversation.options", { pane: id }),
    [id, pane.agent, pane.session, pane.status],
  );
  const choices = options.value ?? NO_CHOICES;
  const page = conversation.known.value;
  return (
    <div
      class={isDropping ? "chat dropping" : "chat"}
      onClick={({ target }) => {
        if (target instanceof Element && target.closest(".dock button, .turn button")) returnToPrompt();
      }}
      onDragOver={(event) => setDropping(event.dataTransfer?.types.includes("Files") ?? false)}
      onDragLeave={() => setDropping(false)}
      onDrop={(event) => {
        setDropping(false);
        void draft.attach(event.dataTransfer?.files ?? []);
      }}
    >
      <div class="scroller" ref={scroller} tabIndex={0} role="log" aria-label="Conversation">
        <div class="thread">
          <Thread pane={id} choices={choices} conversation={conversation} />
          {page?.items.length === 0 && pane.status !== "working" && (
            <p class="empty">{page.note ?? "No messages yet."}</p>
          )}
          {page?.note && page.items.length > 0 && <small>{page.note}</small>}
          <Turn pane={pane} turn={page?.turn ?? null} />
        </div>
      </div>
      <div class="dock">
        {isAway && (
          <button class="to-foot square" aria-label="Go to the latest message" onClick={toFoot}>
            <Glyph name="down" />
          </button>
        )}
        <div class="waiting">
          <Standing pane={id} />
          <Dialogs pane={pane} />
          <Queue pane={pane} draft={draft} />
        </div>
        <Composer pane={pane} draft={draft} choices={choices} model={page?.model ?? null} onSend={toFoot} />
      </div>
    </div>
  );
}
