import { useState } from "preact/hooks";
import type { DiffFile, ReviewNote } from "../uhp/types";
import { Hunks, type Which } from "./Hunks";

interface Props {
  which: Which;
  file: DiffFile;
  notes: ReviewNote[];
  startsOpen: boolean;
  onNote: () => void;
}

export function ChangedFile({ startsOpen, ...rest }: Props) {
  const [isOpen, setOpen] = useState(startsOpen);
  const { path, old_path, status, additions, deletions } = rest.file;
  return (
    <details class="changed" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span class="grow verbatim">{old_path ? `${old_path} → ${path}` : path}</span>
        {status !== "modified" && <small>{status}</small>}
        <span class="good">+{additions ?? 0}</span>
        <span class="bad">−{deletions ?? 0}</span>
      </summary>
      {isOpen && <Hunks {...rest} />}
    </details>
  );
}
