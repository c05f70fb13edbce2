import { Fragment } from "preact";
import { useMemo, useState } from "preact/hooks";
import { coloured } from "../text/syntax";
import { call, mayAct } from "../uhp/link";
import type { DiffFile, HunkLine, ReviewNote } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { Note } from "./Note";
import { NoteForm } from "./NoteForm";

export interface Which {
  pane: string;
  turn: number | null;
}

interface Props {
  which: Which;
  file: DiffFile;
  notes: ReviewNote[];
  onNote: () => void;
}

const MARKS = { addition: ["added", "+"], deletion: ["removed", "−"], context: ["", " "] };
const MOST_LINES = 3000;

const placeOf = (line: HunkLine) => (line.new_line ? `new ${line.new_line}` : `old ${line.old_line}`);

export function Hunks({ which, file: { path, fingerprint }, notes, onNote }: Props) {
  const [noting, setNoting] = useState<HunkLine>();
  const { value, fault } = useRead(
    () => call("diff.get", { ...which, path, include_patch: true }),
    [fingerprint],
  );
  const rows = useMemo(() => {
    const all = (value?.hunks ?? []).flatMap(({ header, lines }) =>
      (lines ?? []).map((line, index) => ({ line, header: index === 0 && header })),
    );
    const extension = path.split(".").pop() ?? "";
    return all
      .slice(0, MOST_LINES)
      .map(({ line, header }) => ({ line, header, code: coloured(line.text, extension) }));
  }, [value, path]);
  if (!value) return <p class={fault ? "bad" : "muted"}>{fault ?? "Reading…"}</p>;
  if (value.binary) return <p class="muted">This is a binary file.</p>;
  const notesAt = (place: string) =>
    notes.filter((note) => (note.state === "outdated" ? "" : `${note.side} ${note.end_line}`) === place);
  const show = (note: ReviewNote) => <Note key={note.id} pane={which.pane} note={note} onRemove={onNote} />;
  const close = () => {
    setNoting(undefined);
    onNote();
  };
  return (
    <div class="hunks">
      {notesAt("").map(show)}
      {rows.map(({ line, header, code }) => (
        <Fragment key={placeOf(line)}>
          {header && <div class="line muted">{header}</div>}
          <div class={`line ${MARKS[line.kind][0]}`}>
            <button
              class="plain"
              disabled={!mayAct.value}
              aria-label={`Note on ${placeOf(line)}`}
              onClick={() => setNoting(line)}
            >
              {line.new_line ?? line.old_line} {MARKS[line.kind][1]}
            </button>
            <code>{code}</code>
          </div>
          {notesAt(placeOf(line)).map(show)}
          {noting && placeOf(noting) === placeOf(line) && (
            <NoteForm which={which} file={path} line={line} onClose={close} />
          )}
        </Fragment>
      ))}
      {(value.truncated || rows.length === MOST_LINES) && <p class="muted">The rest is too long to show.</p>}
    </div>
  );
}
