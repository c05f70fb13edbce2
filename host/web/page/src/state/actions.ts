// Starting, moving and closing agents.
import { confirm } from "../ui/Dialog";
import { Refusal, call } from "../uhp/link";
import type { AgentHandoff, AgentSpawn, ConversationCommand, PaneMode, PaneSummary } from "../uhp/types";
import { readPanes } from "./hive";
import { go, paneAddress, route, show } from "./route";
import { attempt, complain } from "./toasts";

/** Opens the pane that `start` gives. False if it needs an ACP adapter, and the person declines to fetch it. */
async function open(
  start: (consent: { fetch_adapter?: true }) => Promise<{ pane: string }>,
): Promise<boolean> {
  const started = await start({}).catch(async (error) => {
    if (!(error instanceof Refusal && error.code === "consent_required")) throw error;
    const agreed = await confirm({
      title: "Fetch the ACP adapter?",
      text: error.message,
      action: "Fetch and start",
    });
    return agreed ? start({ fetch_adapter: true }) : undefined;
  });
  if (!started) return false;
  await readPanes();
  go(paneAddress(started.pane));
  return true;
}

export function spawn(request: AgentSpawn): Promise<boolean> {
  return open((consent) => call("agent.spawn", { ...request, ...consent }));
}

export function switchMode({ pane }: PaneSummary, mode: PaneMode): Promise<boolean> {
  return open((consent) => call("agent.switch", { pane, mode, ...consent }));
}

export async function handOver(request: AgentHandoff): Promise<void> {
  await open(async () => {
    const launched = await call("agent.handoff", request);
    if (launched.note) complain(launched.note);
    return launched;
  });
}

export async function close({ pane, label, exit }: PaneSummary): Promise<void> {
  const text = "This ends every process in the pane. An agent's stored session can be resumed later.";
  if (!exit && !(await confirm({ title: `Close ${label}?`, text, action: "Close pane" }))) return;
  const closed = await attempt(call("pane.close", { pane }));
  if (closed && route.value.page === "pane") go("#/");
}

/** Whether it was taken. */
export async function command(pane: string, wanted: ConversationCommand): Promise<boolean> {
  const sent = await attempt(call("conversation.send", { pane, command: wanted }));
  if (sent?.show_terminal) show(pane, "terminal");
  return sent !== undefined;
}
