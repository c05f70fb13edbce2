import { structuredPatch } from "diff";
import { useMemo } from "preact/hooks";
import type { ConversationDiff } from "../uhp/types";
import { shortPath } from "../ui/format";

const MAX_LINES = 2000;
const CLASSES: Record<string, string> = { "+": "added", "-": "removed" };

function linesOf(before: string, after: string): string[] {
  const ended = (text: string) => (text === "" || text.endsWith("\n") ? text : `${text}\n`);
  const patch = structuredPatch("", "", ended(before), ended(after), "", "", {
    context: 3,
    maxEditLength: 1000,
  });
  if (patch) return patch.hunks.flatMap((hunk, index) => (index ? [" ⋯", ...hunk.lines] : hunk.lines));
  // Too different to compare in good time.
  const marked = (mark: string, text: string) =>
    ended(text)
      .split("\n")
      .slice(0, -1)
      .map((line) => mark + line);
  return [...marked("-", before), ...marked("+", after)];
}

export function Diff({ change }: { change: ConversationDiff }) {
  const lines = useMemo(() => linesOf(change.old ?? "", change.new ?? ""), [change.old, change.new]);
  const count = (mark: string) => lines.filter((line) => line.startsWith(mark)).length;
  return (
    <figure class="diff">
      <figcaption>
        <span class="clip">{shortPath(change.path)}</span>
        <span class="good">+{count("+")}</span>
        <span class="bad">−{count("-")}</span>
      </figcaption>
      <pre>
        {lines.slice(0, MAX_LINES).map((line) => (
          <span class={CLASSES[line.charAt(0)]}>{`${line.charAt(0)} ${line.slice(1)}\n`}</span>
        ))}
        {lines.length > MAX_LINES && <span>{`  ⋯ ${lines.length - MAX_LINES} more lines`}</span>}
      </pre>
    </figure>
  );
}
