import { confirm } from "../ui/confirm";
import { attempt, complain } from "../state/toasts";
import { call } from "../uhp/link";

export async function remove(agent: string): Promise<void> {
  const text = "What hive installed is deleted. Its program, its sessions and your own files stay.";
  if (!(await confirm({ title: `Remove ${agent}?`, text, action: "Remove" }))) return;
  const removed = await attempt(call("registry.remove", { agent }));
  if (removed?.kept?.length) complain(`These files are yours, and were kept:\n${removed.kept.join("\n")}`);
}
