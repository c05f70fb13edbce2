// What every part of the page needs to know: the panes, their open requests and the agents.
import { computed, effect, signal } from "@preact/signals";
import { Refusal, call, coalesce, epoch, listen, place } from "../uhp/link";
import type { ApprovalRequest, KnownAgent, KnownAgents, PaneSummary } from "../uhp/types";
import { isStuck, needsPerson } from "./condition";
import { complain } from "./toasts";

/** Undefined until it has been read. */
export const panes = signal<PaneSummary[]>();
export const requests = signal<ApprovalRequest[]>([]);
export const registry = signal<KnownAgents>();

function keepReading(read: () => Promise<void>, events: RegExp): () => void {
  // The banner already tells of a lost connection.
  const isLoss = (error: unknown) => error instanceof Refusal && ["lost", "unavailable"].includes(error.code);
  const refresh = coalesce(() => read().catch((error) => void (isLoss(error) || complain(error))));
  listen(({ event }) => events.test(event) && refresh());
  effect(() => void (epoch.value > 0 && refresh()));
  return refresh;
}

export async function readPanes(): Promise<void> {
  const { workspaces } = await call("pane.overview", {});
  panes.value = workspaces.flatMap((workspace) => workspace.panes);
}

keepReading(readPanes, /^(pane|agent|terminal|workspace|tab|queue)\./);

keepReading(async () => {
  requests.value = (await call("approval.list", {})).requests;
}, /^(approval\.|pane\.closed)/);

export const refreshRegistry = keepReading(async () => {
  registry.value = await call("registry.list", { cwd: place.peek().cwd });
}, /^registry\./);

export function agentOf(id: string | null): KnownAgent | undefined {
  return registry.value?.agents.find((agent) => agent.id === id);
}

/** Those that need a person come first, and of those the one that has been stuck longest. */
export const groups = computed(() => {
  const all = panes.value ?? [];
  const having = (status: PaneSummary["status"]) =>
    all.filter((pane) => pane.status === status && !needsPerson(pane));
  const waiting = all.filter((pane) => needsPerson(pane) && !isStuck(pane));
  const oldestFirst = (a: PaneSummary, b: PaneSummary) => (a.since_ms ?? 0) - (b.since_ms ?? 0);
  return [
    { title: "Needs you", panes: [...all.filter(isStuck).toSorted(oldestFirst), ...waiting] },
    { title: "Working", panes: having("working") },
    { title: "Idle", panes: having("idle") },
    { title: "Status unknown", panes: having("unknown") },
    { title: "Other panes", panes: having(null) },
  ].filter((group) => group.panes.length > 0);
});
