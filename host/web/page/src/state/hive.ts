// What every part of the page needs to know: the panes of every machine, their open requests and the agents.
import { computed, effect, signal } from "@preact/signals";
import { Refusal, call, coalesce, epoch, hosts, listen, panesHere, place } from "../uhp/link";
import type { KnownAgent, KnownAgents, ListedHost, ListedPane, Urgency } from "../uhp/types";
import { complain } from "./toasts";

/** From here on, a pane is named by its address, which has its host in it. */
function addressed(listed: ListedPane): ListedPane {
  const pane = listed.address;
  return { ...listed, pane, requests: listed.requests.map((request) => ({ ...request, pane })) };
}

/** Undefined until they have come. */
export const panes = computed(() => {
  const listings = panesHere.value && [panesHere.value, ...hosts.value];
  return listings?.flatMap((listing) => listing.panes.map(addressed));
});

export function needsPerson(pane: ListedPane): boolean {
  return pane.urgency !== "calm";
}

export function staleHostOf({ host }: ListedPane): ListedHost | undefined {
  return hosts.value.find(({ name, stale }) => stale && name === host);
}

/** This machine's agents. */
export const registry = signal<KnownAgents>();
const registriesOfHosts = signal<Record<string, KnownAgents>>({});

// The banner already tells of a lost connection.
const complainUnlessLost = (error: unknown) =>
  void ((error instanceof Refusal && ["lost", "unavailable"].includes(error.code)) || complain(error));

export const refreshRegistry = coalesce(() =>
  call("registry.list", { cwd: place.peek().cwd }).then(
    (known) => void (registry.value = known),
    complainUnlessLost,
  ),
);
listen(({ event }) => event === "registry.changed" && refreshRegistry());
effect(() => void (epoch.value > 0 && refreshRegistry()));

const liveHosts = computed(() => hosts.value.flatMap(({ name, stale }) => (stale ? [] : name)).join(" "));
effect(() => {
  for (const host of liveHosts.value.split(" ").filter(Boolean)) {
    const keep = (known: KnownAgents) =>
      (registriesOfHosts.value = { ...registriesOfHosts.peek(), [host]: known });
    if (epoch.value > 0) call("registry.list", {}, host).then(keep, complainUnlessLost);
  }
});

export function registryOf(host: string | null): KnownAgents | undefined {
  return host === null ? registry.value : registriesOfHosts.value[host];
}

export function agentOf(id: string | null, host: string | null = null): KnownAgent | undefined {
  return registryOf(host)?.agents.find((agent) => agent.id === id);
}

export interface Group {
  title: string;
  panes: ListedPane[];
  /** The host whose panes these were. */
  stale?: ListedHost;
}

/** Those that need a person come first, and of those the one that has been stuck longest. */
export const groups = computed((): Group[] => {
  const all = panes.value ?? [];
  const live = all.filter((pane) => !staleHostOf(pane));
  const ranked = (urgency: Urgency) => live.filter((pane) => pane.urgency === urgency);
  const having = (status: ListedPane["status"]) => ranked("calm").filter((pane) => pane.status === status);
  const oldestFirst = (a: ListedPane, b: ListedPane) => (a.since_ms ?? 0) - (b.since_ms ?? 0);
  const byStatus = [
    { title: "Needs you", panes: [...ranked("stuck").toSorted(oldestFirst), ...ranked("waiting")] },
    { title: "Working", panes: having("working") },
    { title: "Idle", panes: having("idle") },
    { title: "Status unknown", panes: having("unknown") },
    { title: "Other panes", panes: having(null) },
  ];
  const byHost = hosts.value
    .filter((host) => host.stale)
    .map((stale) => ({ title: stale.name, panes: all.filter(({ host }) => host === stale.name), stale }));
  return [...byStatus.filter((group) => group.panes.length > 0), ...byHost];
});
