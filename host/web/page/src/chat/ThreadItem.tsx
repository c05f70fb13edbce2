import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Copy } from "../text/Copy";
import { Markdown } from "../text/Markdown";
import type { ConversationItem } from "../uhp/types";
import { Fold } from "./Fold";
import { Prompt } from "./Prompt";
import { Subthread } from "./Subthread";
import type { ThreadContext } from "./Thread";
import { ToolCall } from "./ToolCall";

function content(item: ConversationItem, context: ThreadContext): ComponentChildren {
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
      if (/^\/\S+( .*)?$/.test(item.text)) return <code class="command verbatim">{item.text}</code>;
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
export function ThreadItem({ item, pane, choices }: ThreadContext & { item: ConversationItem }) {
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
