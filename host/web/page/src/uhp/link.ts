// The connection to `hive web`: calls, events, and coming back after a loss.
import { batch, computed, signal } from "@preact/signals";
import type { Event, Hello, ListedHost, Methods, PaneListing, Update } from "./types";

export type LinkState = "connecting" | "up" | "lost" | "stopped" | "refused";

export const link = signal<LinkState>("connecting");
/** Why the daemon could not be started, if that is what keeps the link down. */
export const linkFault = signal("");
/** Counts connections. Events may have been missed between two, so whatever was read is read again. */
export const epoch = signal(0);
export const greeting = signal<Hello>();
export const place = computed(() => ({ cwd: greeting.value?.cwd ?? "", home: greeting.value?.home ?? "" }));
/** False on a device that is paired to watch only. The server enforces it. */
export const mayAct = computed(() => !greeting.value?.watch_only);
export const panesHere = signal<PaneListing>();
export const hosts = signal<ListedHost[]>([]);

export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** A prompt for the agent, if it could mend this. */
    readonly followUp?: string,
  ) {
    super(message);
  }
}

interface Reply {
  /** Without it, the connection itself is refused. */
  id?: number;
  result?: unknown;
  error?: { code: string; message: string; stopped?: boolean; follow_up?: string };
}

const LONGEST_PAUSE_MS = 5000;
const BETWEEN_PINGS_MS = 10_000;
const pending = new Map<number, (reply: Reply) => void>();
const listeners = new Set<(event: Event) => void>();
let socket: WebSocket | undefined;
let lastId = 0;
let pause = 0;
let retry: number | undefined;
let silentRounds = 0;
/** Any link can put a key in the address, so the one before it comes back if that is refused. */
let formerKey: string | null = null;

/** Moves the key that the secret bought from the address into this origin's storage. */
export function keepKey(): void {
  const key = /^#key=(\w+)$/.exec(location.hash)?.[1];
  if (!key) return;
  formerKey = localStorage.getItem("key");
  localStorage.setItem("key", key);
  history.replaceState(null, "", "/");
}

export function api(name: string, query: Record<string, string> = {}): string {
  return `/api/${name}?${new URLSearchParams({ ...query, key: localStorage.getItem("key") ?? "" })}`;
}

export function openSocket(name: string, query: Record<string, string>): WebSocket {
  return new WebSocket(location.origin.replace(/^http/, "ws") + api(name, query));
}

function adopt(update: Update): void {
  if ("here" in update) panesHere.value = update.here;
  else if ("hosts" in update) hosts.value = update.hosts;
  else {
    pause = 0;
    batch(() => {
      greeting.value = update.hello;
      linkFault.value = "";
      link.value = "up";
      epoch.value += 1;
    });
  }
}

/** With `start`, even a daemon that was stopped on purpose is started. */
export function connect(start: boolean): void {
  clearTimeout(retry);
  if (link.value === "up") return;
  socket?.close();
  silentRounds = 0;
  const own = (socket = openSocket("socket", { start: String(start) }));
  let stopped = false;
  own.addEventListener("message", ({ data }) => {
    const frame: Event | Update | Reply = JSON.parse(data);
    silentRounds = 0;
    if ("event" in frame) for (const listener of listeners) listener(frame);
    else if ("hello" in frame || "here" in frame || "hosts" in frame) adopt(frame);
    else if (frame.id !== undefined) pending.get(frame.id)?.(frame);
    else if (frame.error) {
      stopped = frame.error.stopped ?? false;
      linkFault.value = frame.error.message;
    }
  });
  own.addEventListener("close", () => void (own === socket && lose(stopped)));
}

async function lose(stopped: boolean): Promise<void> {
  socket?.close();
  socket = undefined;
  if (link.value === "up") link.value = "lost";
  for (const settle of pending.values())
    settle({ error: { code: "lost", message: "The connection was lost." } });
  // A WebSocket does not tell why it failed. A request does.
  const asking = { method: "POST", signal: AbortSignal.timeout(LONGEST_PAUSE_MS) };
  const probe = await fetch(api("socket"), asking).catch(() => undefined);
  if (socket) return;
  if (probe?.status === 401 && formerKey) {
    localStorage.setItem("key", formerKey);
    formerKey = null;
    return connect(false);
  }
  link.value = [401, 429].includes(probe?.status ?? 0) ? "refused" : stopped ? "stopped" : "lost";
  pause = Math.min(2 * pause + 200, LONGEST_PAUSE_MS);
  clearTimeout(retry);
  if (link.value === "lost") retry = window.setTimeout(() => connect(false), pause);
}

/** A phone that changes its network leaves a socket that is open and dead. */
function checkPulse(): void {
  if (!socket || document.hidden) return;
  if (++silentRounds > 1) void lose(false);
  else call("ping", {}).catch(() => {});
}

export function stayConnected(): void {
  connect(true);
  setInterval(checkPulse, BETWEEN_PINGS_MS);
  const wake = () => (link.value === "up" ? silentRounds === 0 && checkPulse() : !socket && connect(false));
  for (const name of ["focus", "online", "visibilitychange"]) addEventListener(name, wake);
}

/** The saved host that a pane's address names. */
export function hostOf(pane: string): string | null {
  return /@(.+)/.exec(pane)?.[1] ?? null;
}

/** It goes to the machine of the pane that it names, else to `host`, else to this one. */
export function call<M extends keyof Methods>(
  method: M,
  params: Methods[M][0],
  host: string | null = null,
): Promise<Methods[M][1]> {
  return new Promise((resolve, reject) => {
    if (link.peek() !== "up") return reject(new Refusal("lost", "There is no connection to hive."));
    const id = ++lastId;
    const text = JSON.stringify({ id, method, params, host });
    if (new Blob([text]).size > 1 << 20) return reject(new Refusal("frame_too_large", "This is over 1 MiB."));
    pending.set(id, ({ result, error }) => {
      pending.delete(id);
      if (error) reject(new Refusal(error.code, error.message, error.follow_up));
      else resolve(result as Methods[M][1]);
    });
    socket?.send(text);
  });
}

/** As `call`, through every page of the reply's `list`. */
export async function callForAll<M extends keyof Methods>(
  method: M,
  params: Methods[M][0],
  list: keyof Methods[M][1],
): Promise<Methods[M][1]> {
  const page: Methods[M][1] & { next_offset?: number } = await call(method, params);
  if (page.next_offset === undefined) return page;
  try {
    const rest = await callForAll(method, { ...params, offset: page.next_offset }, list);
    return { ...rest, [list]: [page[list], rest[list]].flat() };
  } catch (error) {
    // A phone may have slept between two pages.
    const isDropped = error instanceof Refusal && error.code === "resync_required";
    if (isDropped && !("offset" in params)) return callForAll(method, params, list);
    throw error;
  }
}

/** Returns what ends the subscription. */
export function listen(listener: (event: Event) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** One run at a time. Any number of requests during a run lead to one more. */
export function coalesce(work: () => Promise<void>): () => void {
  let running = false;
  let again = false;
  const request = (): void => {
    again = running;
    if (running) return;
    running = true;
    void work().finally(() => {
      running = false;
      if (again) request();
    });
  };
  return request;
}
