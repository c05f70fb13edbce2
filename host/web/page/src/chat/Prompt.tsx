import { useState } from "preact/hooks";
import { command } from "../state/actions";
import { mayAct } from "../uhp/link";
import type { ConversationItem } from "../uhp/types";
import { GlyphButton } from "../ui/GlyphButton";
import { withChips } from "./chips";
import { Editor } from "./Editor";
import { Picture, UPLOADED } from "./Picture";
import type { ThreadContext } from "./Thread";

export function Prompt({ pane, choices, item }: ThreadContext & { item: ConversationItem }) {
  const [editing, setEditing] = useState(false);
  if (editing) {
    const save = (text: string) => command(pane, { type: "edit", item: item.id, text });
    return (
      <Editor text={item.text} action="Go back to here" onSave={save} onClose={() => setEditing(false)} />
    );
  }
  return (
    <>
      {choices.can_edit && mayAct.value && !item.truncated && (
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
