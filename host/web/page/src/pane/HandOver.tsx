import { useState } from "preact/hooks";
import type { ListedPane } from "../uhp/types";
import { Glyph } from "../ui/Glyph";
import { Successors } from "./Successors";

export function HandOver({ pane }: { pane: ListedPane }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button
        class="plain"
        aria-label="Hand over"
        title="Hand the work to another agent"
        onClick={() => setOpen(true)}
      >
        <Glyph name="onward" />
        <span class="wide">Hand over</span>
      </button>
      {isOpen && <Successors pane={pane} onClose={() => setOpen(false)} />}
    </>
  );
}
