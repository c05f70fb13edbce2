import { attempt } from "../state/toasts";
import { call, hostOf, mayAct } from "../uhp/link";
import type { ReviewNote } from "../uhp/types";
import { GlyphButton } from "../ui/GlyphButton";

export function Note({ pane, note, onRemove }: { pane: string; note: ReviewNote; onRemove: () => void }) {
  const remove = () => attempt(call("diff.note.remove", { id: note.id }, hostOf(pane))).then(onRemove);
  const standing = note.state === "open" ? note.deliveries.length > 0 && "sent" : note.state;
  return (
    <div class="note" role="note">
      <span class="grow verbatim">{note.body}</span>
      {standing && <small>{standing}</small>}
      {mayAct.value && <GlyphButton name="close" label="Delete this note" onClick={() => void remove()} />}
    </div>
  );
}
