import { structuredPatch } from "diff";
import { useMemo } from "preact/hooks";
import type { ConversationDiff } from "../uhp/types";
import { shortPath } from "../ui/format";

const MAX_LINES = 2000;
const CLASSES: Record<string, string> = { "+": "added", "-": "removed" };

const ended = (text: string) => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

function marked(mark: string, text: string): string[] {
  return ended(text)
    .split("\n")
    .slice(0, -1)
    .map((line) => mark + line);
}

function linesOf(before: string, after: string): string[] {
  const patch = structuredPatch("", "", ended(before), ended(after), "", "", {
    context: 3,
    maxEditLength: 1000,
  });
  if (patch) return patch.hunks.flatMap((hunk, index) => (index ? [" ⋯", ...hunk.lines] : hunk.lines));
  // Too different to compare in good time.
  return [...marked("-", before), ...marked("+", after)];
}

interface Props {
  change: ConversationDiff;
  /** Why the file does not hold this change, if it does not. */
  unapplied?: string;
}

export function Diff({ change, unapplied }: Props) {
  // What a file held before it was written whole is not known, so no line counts as added.
  const isWhole = change.old === "";
  const lines = useMemo(
    () => (isWhole ? marked(" ", change.new) : linesOf(change.old, change.new)),
    [change.old, change.new],
  );
  const count = (mark: string) => lines.filter((line) => line.startsWith(mark)).length;
  return (
    <figure class={unapplied ? "diff unapplied" : "diff"}>
      <figcaption>
        <span class="clip">{shortPath(change.path)}</span>
        {unapplied ? (
          <strong>{unapplied}</strong>
        ) : isWhole ? (
          <span class="muted">written whole</span>
        ) : (
          [<span class="good">+{count("+")}</span>, <span class="bad">−{count("-")}</span>]
        )}
      </figcaption>
      <pre>
        {lines.slice(0, MAX_LINES).map((line) => (
          <span
            class={unapplied ? undefined : CLASSES[line.charAt(0)]}
          >{`${line.charAt(0)} ${line.slice(1)}\n`}</span>
        ))}
        {lines.length > MAX_LINES && <span>{`  ⋯ ${lines.length - MAX_LINES} more lines`}</span>}
      </pre>
    </figure>
  );
}
