import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { command } from "../state/actions";
import { Code, Copy } from "../text/Code";
import { Diff } from "../text/Diff";
import { Markdown } from "../text/Markdown";
import type { ConversationChoices, ConversationItem, ConversationTool, TurnOutcome } from "../uhp/types";
import { Glyph, GlyphButton } from "../ui/Glyph";
import { Picture, UPLOADED, withChips } from "./chips";
import { type Conversation, useConversation } from "./conversation";
import { Editor } from "./Editor";
import { Fields } from "./Fields";

interface Context {
  pane: string;
  choices: ConversationChoices;
}

interface FoldProps {
  title: string;
  detail?: string;
  /** Null while it runs. */
  outcome?: TurnOutcome | null;
  children: ComponentChildren;
}

/** Its content is drawn, and read, only while it is open. */
function Fold({ title, detail, outcome, children }: FoldProps) {
  const [open, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Glyph name="chevron" />
        <strong>{title}</strong>
        <span class="clip">{detail}</span>
        {outcome === null && <span class="status working">running</span>}
        {outcome === "failed" && <small class="bad">failed</small>}
        {outcome === "interrupted" && <small>stopped</small>}
      </summary>
      {open && <div>{children}</div>}
    </details>
  );
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

function ToolCall({ tool }: { tool: ConversationTool }) {
  return (
    <>
      <Fold title={tool.name} detail={tool.summary} outcome={tool.outcome}>
        <Fields input={parsed(tool.input)} />
        {tool.output && <Code text={tool.output} />}
      </Fold>
      {tool.diffs.map((change) => (
        <Diff change={change} />
      ))}
    </>
  );
}

function Subthread({ pane, choices, id }: Context & { id: string }) {
  const conversation = useConversation(pane, id);
  const page = conversation.known.value;
  if (page?.items.length === 0)
    return <p class="muted">{page.note ?? "Nothing of this sub-agent is recorded."}</p>;
  return <Thread pane={pane} choices={{ ...choices, can_edit: false }} conversation={conversation} />;
}

function Prompt({ pane, choices, item }: Context & { item: ConversationItem }) {
  const [editing, setEditing] = useState(false);
  if (editing) {
    const save = (text: string) => command(pane, { type: "edit", item: item.id, text });
    return (
      <Editor text={item.text} action="Go back to here" onSave={save} onClose={() => setEditing(false)} />
    );
  }
  return (
    <>
      {choices.can_edit && !item.truncated && (
        <GlyphButton name="edit" label="Edit this message" onClick={() => setEditing(true)} />
      )}
      <div class="bubble verbatim">
        {item.text.match(UPLOADED)?.map((path) => (
          <Picture path={path} />
        ))}
        {withChips(item.text.replace(UPLOADED, "").trim(), choices.commands, true)}
      </div>
    </>
  );
}

function content(item: ConversationItem, context: Context): ComponentChildren {
  if (item.tool) return <ToolCall tool={item.tool} />;
  if (item.subagent) {
    return (
      <Fold title="Sub-agent" detail={item.subagent.title} outcome={item.subagent.outcome}>
        <Subthread {...context} id={item.subagent.id} />
      </Fold>
    );
  }
  switch (item.kind) {
    case "user":
      return <Prompt {...context} item={item} />;
    case "assistant":
      return [<Markdown text={item.text} />, <Copy text={item.text} />];
    case "reasoning":
      return (
        <Fold title="Thinking">
          <Markdown text={item.text} />
        </Fold>
      );
    default:
      return item.text.length > 300 ? (
        <Fold title="Notice" detail={item.text.slice(0, 200)}>
          <p class="verbatim">{item.text}</p>
        </Fold>
      ) : (
        <p class="verbatim">{item.text}</p>
      );
  }
}

/** Only an item that changed is drawn again. */
function Entry({ item, pane, choices }: Context & { item: ConversationItem }) {
  return useMemo(
    () => (
      <article class={`item ${item.kind}`}>
        {content(item, { pane, choices })}
        {item.cut && <small>Broken off here.</small>}
        {item.truncated && <small>A part is left out, because it is too long.</small>}
      </article>
    ),
    [item, pane, choices],
  );
}

export function Thread({ conversation, ...context }: Context & { conversation: Conversation }) {
  const page = conversation.known.value;
  // A browser keeps the place by itself, except at the very top, which is where this button is.
  const place = useRef<{ first: Element; top: number }>(undefined);
  useLayoutEffect(() => {
    if (!place.current) return;
    const { first, top } = place.current;
    first.closest(".scroller")?.scrollBy(0, first.getBoundingClientRect().top - top);
    place.current = undefined;
  }, [page?.items[0]?.id]);
  const showEarlier = ({ nextElementSibling: first }: Element) => {
    if (first) place.current = { first, top: first.getBoundingClientRect().top };
    void conversation.readEarlier();
  };
  return (
    <>
      {page?.more && (
        <button class="earlier" onClick={(event) => showEarlier(event.currentTarget)}>
          Show earlier messages
        </button>
      )}
      {page?.items.map((item) => (
        <Entry key={item.id} item={item} {...context} />
      ))}
      {conversation.fault.value && <p class="bad">{conversation.fault.value}</p>}
    </>
  );
}
