import { useState } from "preact/hooks";
import { call, mayAct } from "../uhp/link";
import type { ConversationChoices, ListedPane } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { Glyph } from "../ui/Glyph";
import { Composer } from "./Composer";
import { useConversation } from "./conversation";
import { Dialogs } from "./Dialogs";
import { useDraft } from "./draft";
import { returnToPrompt } from "./focus";
import { useFollowing } from "./following";
import { Queue } from "./Queue";
import { Standing } from "./Standing";
import { Thread } from "./Thread";
import { Turn } from "./Turn";

const NO_CHOICES: ConversationChoices = { models: [], commands: [], can_edit: false };

export function Chat({ pane }: { pane: ListedPane }) {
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
        {mayAct.value && (
          <Composer pane={pane} draft={draft} choices={choices} model={page?.model ?? null} onSend={toFoot} />
        )}
      </div>
    </div>
  );
}
