// Starting, moving and closing agents.
import { effect } from "@preact/signals";
import { Refusal, call } from "../uhp/link";
import type { AgentHandoff, AgentSpawn, ConversationCommand, ListedPane, PaneMode } from "../uhp/types";
import { confirm } from "../ui/confirm";
import { paneAddress } from "./addresses";
import { panes } from "./hive";
import { go, route, show } from "./route";
import { attempt, complain } from "./toasts";

const TIME_TO_LIST_MS = 3000;

/** The list follows the reply by a moment, in which the pane would read as closed. */
async function untilListed(id: string): Promise<void> {
  let stop: (() => void) | undefined;
  await new Promise<void>((resolve) => {
    stop = effect(() => void (panes.value?.some(({ pane }) => pane === id) && resolve()));
    setTimeout(resolve, TIME_TO_LIST_MS);
  });
  stop?.();
}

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
  await untilListed(started.pane);
  go(paneAddress(started.pane));
  return true;
}

export function spawn(request: AgentSpawn): Promise<boolean> {
  return open((consent) => call("agent.spawn", { ...request, ...consent }));
}

export function switchMode({ pane }: ListedPane, mode: PaneMode): Promise<boolean> {
  return open((consent) => call("agent.switch", { pane, mode, ...consent }));
}

export async function handOver(request: AgentHandoff): Promise<void> {
  await open(async () => {
    const launched = await call("agent.handoff", request);
    if (launched.note) complain(launched.note);
    return launched;
  });
}

export async function closePane({ pane, label, exit }: ListedPane): Promise<void> {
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
