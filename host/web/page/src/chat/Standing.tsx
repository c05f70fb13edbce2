import { attempt } from "../state/toasts";
import { call, hostOf, mayAct } from "../uhp/link";
import type { ApprovalCover } from "../uhp/types";
import { useRead } from "../uhp/useRead";

const LEADS: Record<ApprovalCover["kind"], string> = {
  command: "the command",
  prefix: "commands that start with",
  folder: "files in",
  input: "the same input:",
  tool: "every request of",
};

export function covered({ kind, value }: ApprovalCover): string {
  return `${LEADS[kind]} ${value}`;
}

/** The answers that stand for a pane's later requests. */
export function Standing({ pane }: { pane: string }) {
  const { value } = useRead(
    () => call("approval.standing", { pane }),
    [pane],
    ({ event, data }) => event === "approval.standing_changed" && data.pane === pane,
  );
  const withdraw = (id: string) => attempt(call("approval.withdraw", { id }, hostOf(pane)));
  if (!value?.answers.length) return null;
  return (
    <details class="standing">
      <summary>Standing answers ({value.answers.length})</summary>
      <ul class="queue" aria-label="Standing answers">
        {value.answers.map(({ id, tool, decision, covers }) => (
          <li key={id}>
            <span class="grow">{`${tool}, ${decision}: ${covered(covers)}`}</span>
            <button
              class="plain"
              disabled={!mayAct.value}
              onClick={({ detail }) => void (detail <= 1 && withdraw(id))}
            >
              Withdraw
            </button>
          </li>
        ))}
      </ul>
    </details>
  );
}
