// The part of UHP that the page uses. host/protocol/src/methods is the source of these shapes.

export type Status = "idle" | "working" | "blocked" | "done" | "unknown";
export type Outcome = "finished" | "interrupted" | "failed";
export type Mode = "terminal" | "acp";
export type Decision = "allow" | "deny" | "always" | "never";

export interface Event {
  event: string;
  data: { pane?: string; title?: string; body?: string };
}

export interface Pane {
  pane: string;
  name: string | null;
  label: string;
  agent: string | null;
  status: Status | null;
  since_ms: number | null;
  question: string | null;
  session: string | null;
  pid: number | null;
  cwd: string;
  exit: { code: number | null; signal: number | null } | null;
  note: string | null;
  branch: string | null;
  tool: string | null;
  subagents: { id: string; title: string; running: boolean }[];
  queued: number;
  mode?: Mode;
  access?: "read_only" | "workspace" | "full" | null;
}

export interface FileChange {
  path: string;
  old: string;
  new: string;
}

export interface Tool {
  name: string;
  summary: string;
  input: string;
  output: string;
  outcome: Outcome | null;
  diffs: FileChange[];
}

export interface Item {
  id: string;
  seq: number;
  kind: "user" | "assistant" | "reasoning" | "notice" | "tool" | "subagent";
  text: string;
  cut: boolean;
  truncated: boolean;
  tool?: Tool;
  subagent?: { id: string; title: string; outcome: Outcome | null };
}

export interface Page {
  model: string | null;
  cursor: string;
  reset: boolean;
  more: boolean;
  items: Item[];
  removed: string[];
  turn: { outcome: Outcome | null; detail: string | null } | null;
  note: string | null;
}

export type Command =
  | { type: "prompt"; text: string; images: string[] }
  | { type: "stop" | "continue" }
  | { type: "model"; model: string }
  | { type: "edit"; item: string; text: string };

export interface Choices {
  models: { id: string; name: string }[];
  commands: { name: string; description: string; kind: "command" | "skill" }[];
  can_edit: boolean;
}

export interface QueuedPrompt {
  id: string;
  text: string;
  cut: boolean;
  state: "waiting" | "sending" | "in_doubt" | "failed";
  note: string | null;
}

export interface Request {
  id: string;
  pane: string;
  kind: "permission" | "question";
  tool: string | null;
  text: string;
  input: unknown;
  choices: { id: string; label: string }[];
  multiple: boolean;
  free_text: boolean;
  answerable: boolean;
  cut: boolean;
  always: Cover | null;
  prefixes: string[];
}

export interface Cover {
  kind: "command" | "prefix" | "folder" | "input" | "tool";
  value: string;
}

export interface StandingAnswer {
  id: string;
  tool: string;
  decision: Decision;
  covers: Cover;
}

export interface Answer {
  decision?: Decision;
  choices?: string[];
  text?: string;
  reason?: string;
  prefix?: string;
}

export interface AgentOption {
  id: string;
  label: string;
  choices: string[];
  free_text: boolean;
  value: string | null;
  default: string | null;
}

export interface Health {
  healthy: boolean;
  detail: string;
}

export interface Agent {
  id: string;
  label: string;
  icon: string;
  state: "found" | "not_found" | "off";
  command: string;
  found: string | null;
  install: { url: string; command: string | null } | null;
  note: string | null;
  source: string;
  signer: string | null;
  grants: string[];
  provider: Health | null;
  options: AgentOption[];
  open_in: "terminal" | "chat";
  can: { spawn: boolean; acp: boolean; chat: boolean; remove: boolean };
  warnings: string[];
}

export interface Registry {
  default: string | null;
  auto_add: boolean;
  agents: Agent[];
  failures: { id: string; path: string; reason: string }[];
  pending: { id: string; catalog: string; what: string }[];
  profiles: { name: string; agent: string }[];
}

export interface Configuration {
  agent?: string;
  enabled?: boolean;
  default?: boolean;
  options?: Record<string, string>;
  open_in?: Agent["open_in"];
  auto_add?: boolean;
  cwd?: string;
}

export interface Offer {
  id: string;
  label: string;
  version: string;
  catalog: string;
  installed: string | null;
  unavailable: string | null;
}

export interface Terms {
  label: string;
  version: string | null;
  signer: string | null;
  grants: string[];
  widens: string[];
  replaces: string | null;
  warnings: string[];
  digest: string;
}

export interface PastSession {
  agent: string;
  id: string;
  cwd: string | null;
  title: string | null;
  updated_ms: number;
  pane: string | null;
  can_resume: boolean;
}

export interface Spawn {
  agent: string;
  name?: string;
  prompt?: string;
  profile?: string;
  mode?: Mode;
  fetch_adapter?: boolean;
  continues?: { session: string };
  origin: { cwd: string };
}

type OnePane = { pane: string };
type Wanted = { id: string; catalog: string };

/** Each method's parameters and result. */
export interface Methods {
  "agent.spawn": [Spawn, OnePane];
  "agent.switch": [OnePane & { mode: Mode; fetch_adapter?: boolean }, OnePane];
  "approval.answer": [Answer & { id: string }, object];
  "approval.list": [object, { requests: Request[] }];
  "approval.standing": [OnePane, { answers: StandingAnswer[] }];
  "approval.withdraw": [{ id: string }, object];
  "conversation.draft": [OnePane, { text: string; images: string[]; history: string[] }];
  "conversation.files": [OnePane & { query: string }, { files: string[] }];
  "conversation.options": [OnePane, Choices];
  "conversation.read": [OnePane & { since?: string; before?: string; subagent?: string }, Page];
  "conversation.send": [OnePane & { command: Command }, { show_terminal: boolean }];
  "conversation.set_draft": [OnePane & { text: string; images: string[] }, object];
  "history.list": [{ limit: number }, { sessions: PastSession[] }];
  "pane.close": [OnePane, object];
  "pane.overview": [object, { workspaces: { panes: Pane[] }[] }];
  "pane.restart": [OnePane, OnePane];
  "pane.seen": [OnePane, object];
  "queue.cancel": [{ id: string }, object];
  "queue.edit": [{ id: string; text: string }, object];
  "queue.list": [OnePane, { prompts: QueuedPrompt[] }];
  "queue.retry": [{ id: string }, object];
  "registry.configure": [Configuration, object];
  "registry.consent": [Wanted & { digest?: string; decline?: boolean }, object];
  "registry.install": [Wanted & { digest: string }, object];
  "registry.list": [{ cwd: string }, Registry];
  "registry.offers": [{ refresh: boolean }, { offers: Offer[]; warnings: string[] }];
  "registry.probe": [
    { agent: string; cwd: string },
    { version: string | null; options: AgentOption[]; provider: Health | null; note: string | null },
  ];
  "registry.remove": [{ agent: string }, { kept?: string[] }];
  "registry.review": [Wanted, Terms];
}
