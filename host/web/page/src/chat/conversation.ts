// A conversation as far as it has been read, kept up to date by asking for what changed.
import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { attempt, describe } from "../state/toasts";
import { call, coalesce, epoch, listen } from "../uhp/link";
import type { ConversationItem, ConversationPage } from "../uhp/types";

function merged(
  items: ConversationItem[],
  changed: ConversationItem[],
  removed: string[] = [],
): ConversationItem[] {
  const byId = new Map([...items, ...changed].map((item) => [item.id, item]));
  for (const id of removed) byId.delete(id);
  return [...byId.values()].toSorted((a, b) => a.seq - b.seq);
}

function follow(pane: string, subagent?: string) {
  const known = signal<ConversationPage>();
  const fault = signal("");

  const refresh = coalesce(async () => {
    try {
      const page = await call("conversation.read", { pane, subagent, since: known.value?.cursor });
      const old = known.value;
      fault.value = "";
      if (!old || page.reset) return void (known.value = page);
      // An item that changed before the first page waits until its own page is read.
      const first = old.more ? (old.items[0]?.seq ?? 0) : 0;
      const changed = page.items.filter((item) => item.seq >= first);
      known.value = { ...page, more: old.more, items: merged(old.items, changed, page.removed) };
    } catch (error) {
      fault.value = describe(error);
    }
  });

  async function readEarlier(): Promise<void> {
    const before = known.value?.items[0]?.id;
    const page = await attempt(call("conversation.read", { pane, subagent, before }));
    const old = known.value;
    if (!page || !old || old.items[0]?.id !== before) return;
    known.value = page.reset ? page : { ...old, more: page.more, items: merged(page.items, old.items) };
  }

  return { known, fault, refresh, readEarlier };
}

export type Conversation = ReturnType<typeof follow>;

export function useConversation(pane: string, subagent?: string): Conversation {
  const conversation = useMemo(() => follow(pane, subagent), [pane, subagent]);
  useEffect(() => {
    conversation.refresh();
    return listen(({ event, data }) => {
      const isOwn = "pane" in data && data.pane === pane;
      if (isOwn && /^(conversation|pane|agent)\./.test(event)) conversation.refresh();
    });
  }, [conversation, epoch.value]);
  return conversation;
}
