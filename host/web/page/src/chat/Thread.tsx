import { useLayoutEffect, useRef } from "preact/hooks";
import type { ConversationChoices } from "../uhp/types";
import type { Conversation } from "./conversation";
import { ThreadItem } from "./ThreadItem";

export interface ThreadContext {
  pane: string;
  choices: ConversationChoices;
}

export function Thread({ conversation, ...context }: ThreadContext & { conversation: Conversation }) {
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
        <ThreadItem key={item.id} item={item} {...context} />
      ))}
      {conversation.fault.value && <p class="bad">{conversation.fault.value}</p>}
    </>
  );
}
