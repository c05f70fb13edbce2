import { useEffect, useRef } from "preact/hooks";
import { attempt } from "../state/toasts";
import { call } from "../uhp/link";
import type { HunkLine } from "../uhp/types";
import type { Which } from "./Hunks";

interface Props {
  which: Which;
  file: string;
  line: HunkLine;
  onClose: () => void;
}

export function NoteForm({ which, file, line: { old_line, new_line }, onClose }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current?.focus(), []);
  const save = async (event: Event) => {
    event.preventDefault();
    const place = new_line ? { new_line } : { old_line };
    const body = box.current?.value ?? "";
    if (await attempt(call("diff.note.add", { ...which, ...place, file, body }))) onClose();
  };
  return (
    <form class="note" onSubmit={(event) => void save(event)}>
      <textarea
        ref={box}
        class="grow"
        required
        aria-label="Note"
        placeholder="What should the agent change?"
      />
      <button type="button" onClick={onClose}>
        Cancel
      </button>
      <button class="primary">Save</button>
    </form>
  );
}
