import { callForAll } from "../uhp/link";
import type { Task } from "../uhp/types";
import { useRead } from "../uhp/useRead";
import { TaskRow } from "./TaskRow";

function groupOf({ status, waits_for }: Task): string {
  if (waits_for || status === "failed" || status === "blocked") return "Needs you";
  return status === "merged" ? "Landed" : status === "queued" ? "Queued" : "Under way";
}

export function Tasks() {
  const read = async () => (await callForAll("task.list", {}, "tasks")).tasks;
  const { value: tasks, fault } = useRead(read, [], ({ event }) => event.startsWith("task."));
  const groups = ["Needs you", "Under way", "Queued", "Landed"]
    .map((title) => ({ title, members: tasks?.filter((task) => groupOf(task) === title) ?? [] }))
    .filter(({ members }) => members.length > 0);
  return (
    <div class="sheet">
      <header>
        <h1>Tasks</h1>
      </header>
      {fault && <p class="bad">{fault}</p>}
      {tasks?.length === 0 && (
        <p class="muted">
          There are none. <code>hive task add</code> adds one, and <code>hive task run</code> works through
          them.
        </p>
      )}
      {groups.map(({ title, members }) => (
        <section key={title} aria-label={title}>
          <h2>{title}</h2>
          <ul class="list">
            {members.map((task) => (
              <TaskRow key={task.id} task={task} />
            ))}
          </ul>
        </section>
      ))}
    </div>
  );
}
