import { WorkMarks } from "../changes/WorkMarks";
import { changesAddress, paneAddress } from "../state/addresses";
import { panes } from "../state/hive";
import { attempt } from "../state/toasts";
import { call, mayAct } from "../uhp/link";
import type { Task } from "../uhp/types";
import { confirm } from "../ui/confirm";
import { moment } from "../ui/format";

export function TaskRow({ task }: { task: Task }) {
  const { id, status } = task;
  // A worker that has ended is no longer the assignee, but its pane stays.
  const pane = panes.value?.findLast(
    (each) => each.pane === String(task.assignee) || (!each.host && each.cwd === task.worktree),
  );
  const facts = [
    id,
    task.race && "a try in a race",
    task.deps.length > 0 && `after ${task.deps.join(", ")}`,
    task.resumes_at && `goes on at ${moment(task.resumes_at * 1000)}`,
  ];
  const details = [task.prompt, task.gate && `Gate: ${task.gate}`, task.notes.at(-1), task.outputs.at(-1)];
  const remove = async () =>
    (await confirm({ title: `Delete ${id}?`, text: "Its worktree and branch stay.", action: "Delete" })) &&
    call("task.delete", { id });
  const isStuck = ["review", "blocked", "failed"].includes(status);
  const actions: [string, boolean, () => Promise<unknown>][] = [
    ["Run the gate", isStuck, () => call("task.done", { id })],
    ["Land", status === "done" && Boolean(task.branch), () => call("task.merge", { id })],
    ["Queue again", isStuck, () => call("task.release", { id })],
    ["Delete", true, remove],
  ];
  return (
    <li>
      <details class="task">
        <summary class="row">
          <span class="lines">
            <strong class="clip">{task.title}</strong>
            <small class="clip">{facts.filter(Boolean).join(" · ")}</small>
            {task.waits_for && <small class="bad verbatim">{task.waits_for}</small>}
            {pane && <WorkMarks pane={pane} />}
          </span>
          <small>{status}</small>
        </summary>
        <pre class="verbatim">{details.filter(Boolean).join("\n\n")}</pre>
        <footer>
          {pane && (
            <a class="button" href={paneAddress(pane.pane)}>
              Its agent
            </a>
          )}
          {pane?.changes && (
            <a class="button" href={changesAddress(pane.pane)}>
              Its changes
            </a>
          )}
          {actions
            .filter(([, applies]) => applies && mayAct.value)
            .map(([label, , act]) => (
              <button key={label} onClick={() => void attempt(act())}>
                {label}
              </button>
            ))}
        </footer>
      </details>
    </li>
  );
}
