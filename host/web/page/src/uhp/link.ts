// The connection to `hive web`: calls, events, and coming back after a loss.
import { signal } from "@preact/signals";
import type { Event, Methods } from "./types";

export type LinkState = "connecting" | "up" | "lost" | "stopped" | "refused";

export const link = signal<LinkState>("connecting");
/** Why the daemon could not be started, if that is what keeps the link down. */
export const linkFault = signal("");
/** Counts connections. Events may have been missed between two, so whatever was read is read again. */
export const epoch = signal(0);
export const place = signal({ cwd: "", home: "" });

export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

interface Frame {
  event?: string;
  id?: number;
  result?: unknown;
  error?: { code: string; message: string; stopped?: boolean };
  hello?: { cwd: string; home: string | null };
}

const LONGEST_PAUSE_MS = 5000;
const pending = new Map<number, (frame: Frame) => void>();
const listeners = new Set<(event: Event) => void>();
let socket: WebSocket | undefined;
let lastId = 0;
let pause = 0;
let retry: number | undefined;

/** Moves the key that the secret bought from the address into this origin's storage. */
export function keepKey(): void {
  const key = /^#key=(\w+)$/.exec(location.hash)?.[1];
  if (!key) return;
  localStorage.setItem("key", key);
  history.replaceState(null, "", "/");
}

export function api(name: string, query: Record<string, string> = {}): string {
  return `/api/${name}?${new URLSearchParams({ ...query, key: localStorage.getItem("key") ?? "" })}`;
}

export function openSocket(name: string, query: Record<string, string>): WebSocket {
  return new WebSocket(`ws://${location.host}${api(name, query)}`);
}

/** With `start`, even a daemon that was stopped on purpose is started. */
export function connect(start: boolean): void {
  clearTimeout(retry);
  if (link.value === "up") return;
  socket?.close();
  const own = (socket = openSocket("socket", { start: String(start) }));
  let stopped = false;
  own.addEventListener("message", ({ data }) => {
    const frame: Frame = JSON.parse(data);
    if (frame.id !== undefined) pending.get(frame.id)?.(frame);
    else if (frame.event) for (const listener of listeners) listener(frame as Event);
    else if (frame.hello) {
      place.value = { cwd: frame.hello.cwd, home: frame.hello.home ?? "" };
      pause = 0;
      linkFault.value = "";
      link.value = "up";
      epoch.value += 1;
    } else if (frame.error) {
      stopped = frame.error.stopped ?? false;
      linkFault.value = frame.error.message;
    }
  });
  own.addEventListener("close", () => void (own === socket && lose(stopped)));
}

async function lose(stopped: boolean): Promise<void> {
  if (link.value === "up") link.value = "lost";
  for (const settle of pending.values())
    settle({ error: { code: "lost", message: "The connection was lost." } });
  // A WebSocket does not tell why it failed. A request does.
  const probe = await fetch(api("socket"), { method: "POST" }).catch(() => undefined);
  if (link.peek() === "up") return;
  link.value = probe?.status === 401 ? "refused" : stopped ? "stopped" : "lost";
  pause = Math.min(2 * pause + 200, LONGEST_PAUSE_MS);
  clearTimeout(retry);
  if (link.value === "lost") retry = window.setTimeout(() => connect(false), pause);
}

export function call<M extends keyof Methods>(method: M, params: Methods[M][0]): Promise<Methods[M][1]> {
  return new Promise((resolve, reject) => {
    if (link.peek() !== "up") return reject(new Refusal("lost", "There is no connection to hive."));
    const id = ++lastId;
    const text = JSON.stringify({ id, method, params });
    if (new Blob([text]).size > 1 << 20) return reject(new Refusal("frame_too_large", "This is over 1 MiB."));
    pending.set(id, ({ result, error }) => {
      pending.delete(id);
      if (error) reject(new Refusal(error.code, error.message));
      else resolve(result as Methods[M][1]);
    });
    socket?.send(text);
  });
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
