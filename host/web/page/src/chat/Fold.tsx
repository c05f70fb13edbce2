import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { TurnOutcome } from "../uhp/types";
import { Glyph } from "../ui/Glyph";

interface Props {
  title: string;
  detail?: string;
  /** Null while it runs. */
  outcome?: TurnOutcome | null;
  children: ComponentChildren;
}

/** Its content is drawn, and read, only while it is open. */
export function Fold({ title, detail, outcome, children }: Props) {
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
