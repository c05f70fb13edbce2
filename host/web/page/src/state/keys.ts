import { signal } from "@preact/signals";
import { mayAct } from "../uhp/link";
import type { ListedPane } from "../uhp/types";
import { type View, paneAddress } from "./addresses";
import { agentOf, groups, panes } from "./hive";
import { go, route, show } from "./route";

export const overlay = signal<"start" | "keys">();

export const KEYS = [
  ["Ctrl+`", "Flip between chat and terminal"],
  ["Alt+↑  Alt+↓", "Previous or next agent"],
  ["Enter  Shift+Enter", "Send, or start a new line"],
  ["↑  ↓", "Earlier prompts, from the first or last line"],
  ["@  /", "Panes and files, or commands and skills"],
  ["Esc", "Stop the turn, or leave the prompt box"],
  ["N", "Start an agent"],
  ["O  U  S", "Overview, usage or settings"],
  ["K  J", "Previous or next agent"],
  ["I", "Go to the prompt box"],
  ["?", "This list"],
] as const;

export function viewOf(pane: ListedPane, asked: View | undefined): View {
  if (pane.mode === "acp") return asked ?? "chat";
  const agent = agentOf(pane.agent, pane.host);
  return asked ?? (agent?.can.chat && agent.provider ? agent.open_in : "terminal");
}

function flip(): void {
  const here = route.value;
  if (here.page !== "pane") return;
  const pane = panes.value?.find((other) => other.pane === here.pane);
  if (pane) show(pane.pane, viewOf(pane, here.view) === "chat" ? "terminal" : "chat");
}

function step(by: 1 | -1): void {
  const ids = groups.value.flatMap((group) => group.panes.map(({ pane }) => pane));
  const at = route.value.page === "pane" ? ids.indexOf(route.value.pane) : -1;
  const next = ids.at(at < 0 ? Math.min(by, 0) : (at + by) % ids.length);
  if (next) go(paneAddress(next));
}

const LETTERS: Record<string, () => void> = {
  n: () => mayAct.value && (overlay.value = "start"),
  "?": () => (overlay.value = "keys"),
  o: () => go("#/"),
  u: () => go("#/usage"),
  s: () => go("#/settings"),
  j: () => step(1),
  k: () => step(-1),
  i: () => document.querySelector<HTMLElement>(".composer textarea")?.focus(),
};

function actionOf(event: KeyboardEvent): (() => void) | undefined {
  const within = (selector: string) => event.target instanceof Element && event.target.closest(selector);
  if (document.querySelector("dialog[open]") || event.metaKey) return undefined;
  if (event.ctrlKey) return event.code === "Backquote" ? flip : undefined;
  // Every other key belongs to the terminal's program.
  if (within(".xterm, select")) return undefined;
  if (event.altKey) return { ArrowUp: () => step(-1), ArrowDown: () => step(1) }[event.key];
  return within("textarea, input:not([type=radio], [type=checkbox])") ? undefined : LETTERS[event.key];
}

export function watchKeys(): void {
  const onKey = (event: KeyboardEvent) => {
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  addEventListener("keydown", onKey, { capture: true });
}
