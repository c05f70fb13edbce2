import { useConversation } from "./conversation";
import { Thread, type ThreadContext } from "./Thread";

export function Subthread({ pane, choices, id }: ThreadContext & { id: string }) {
  const conversation = useConversation(pane, id);
  const page = conversation.known.value;
  if (page?.items.length === 0)
    return <p class="muted">{page.note ?? "Nothing of this sub-agent is recorded."}</p>;
  return <Thread pane={pane} choices={{ ...choices, can_edit: false }} conversation={conversation} />;
}
