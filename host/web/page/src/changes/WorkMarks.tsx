import { panes } from "../state/hive";
import type { ListedPane } from "../uhp/types";

const TONES = { under_way: "muted", succeeded: "good", failed: "bad" };

/** An agent's changed lines, whose work they conflict with, and what became of its landing. */
export function WorkMarks({ pane: { changes, landing, host } }: { pane: ListedPane }) {
  const labelOf = (id: string) =>
    panes.value?.find((other) => other.host === host && other.pane.split("@")[0] === id)?.label ?? id;
  return (
    <>
      {changes && changes.files > 0 && (
        <small>
          <span class="good">+{changes.added}</span> <span class="bad">−{changes.removed}</span>
        </small>
      )}
      {changes?.conflicts.map(({ pane, files }) => (
        <small key={pane} class="bad clip">
          Conflicts with {labelOf(pane)} in {files.join(", ")}
        </small>
      ))}
      {landing && <small class={`clip ${TONES[landing.stage]}`}>{landing.words}</small>}
    </>
  );
}
