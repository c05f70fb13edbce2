// Tells hive which session this OpenCode is in and what it is doing, and brings back its answers, through
// `hive hook`.
import { spawn } from "node:child_process";

interface Properties {
  id?: string;
  requestID?: string;
  sessionID?: string;
  info?: { parentID?: string; title?: string };
  status?: { type: string };
}

interface Prompt {
  sessionID: string;
  agent?: string;
  model?: object;
  variant?: string;
}

interface Plugin {
  "chat.message"(input: Prompt): Promise<void>;
  "experimental.chat.system.transform"(input: { sessionID?: string }, output: { system: string[] }): Promise<void>;
  event(input: { event: { type: string; properties?: Properties } }): Promise<void>;
}

// The client that plugins get has no method for a question, so requests go through the one beneath it.
interface Client {
  _client: { post(request: { url: string; body: object; headers: object }): Promise<unknown> };
}

/** What the provider's `encode` prints. */
interface Answer {
  context?: string;
  prompt?: string;
  action?: string;
  body?: object;
}

const ASKED = /^(permission|question)\.asked$/;
const ANSWERED = /^(permission|question)\.(replied|rejected)$/;
const FORK = /\(fork #\d+\)$/;
// Past this many changes, the whole context is asked for again.
const MOST_CONTEXTS = 16;

let sent: Promise<unknown> = Promise.resolve();

// One hook runs at a time, which keeps the order. One that can be called off may wait for a person, so
// nothing waits for it.
function send(program: string, event: string, payload: object, signal?: AbortSignal): Promise<Answer> {
  const input = JSON.stringify({ at: Date.now(), properties: {}, ...payload });
  const run = (done: (output: string) => void): void => {
    const child = spawn(program, ["hook", event, "--launched"], { stdio: ["pipe", "pipe", "ignore"], signal });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
    child.on("error", () => done("")).on("close", () => done(output));
    child.stdin.on("error", () => {}).end(input);
  };
  const output = sent.then(() => new Promise(run));
  const answer = output.then((text): Answer => JSON.parse(text)).catch((): Answer => ({}));
  if (!signal) sent = answer;
  return answer;
}

export async function Hive({ client }: { client: Client }): Promise<Partial<Plugin>> {
  const program = process.env.HIVE_BIN_PATH;
  if (!program) return {};
  // Kept here and not in the provider, whose memory ends with the daemon.
  const parents = new Map<string, string>();
  const prompted = new Set<string>();
  const waits = new Map<string | undefined, AbortController>();
  let session: string | undefined;
  let wasBusy = false;
  let cut = false;
  let latest: Prompt | undefined;
  // OpenCode builds its system prompt anew for each request, so what the latest session heard is kept.
  let contexts: string[] = [];

  const isOwn = (id: string | undefined): boolean =>
    id !== undefined && (id === session || isOwn(parents.get(id)));

  const post = (url: string, body: object): Promise<unknown> =>
    client._client.post({ url, body, headers: { "Content-Type": "application/json" } });

  async function tellStatus(id: string, properties: Properties): Promise<void> {
    const { prompt } = await send(program!, "session.status", { session, cut, properties });
    if (!prompt) return;
    // Without these, OpenCode would leave the mode and the model that the user chose.
    const { agent, model, variant } = latest ?? {};
    await post(`/session/${id}/prompt_async`, { agent, model, variant, parts: [{ type: "text", text: prompt }] });
  }

  async function ask(type: string, properties: Properties): Promise<void> {
    const wait = new AbortController();
    waits.set(properties.id, wait);
    const { action, body } = await send(program!, type, { session, properties }, wait.signal);
    waits.delete(properties.id);
    if (action) await post(`/${type.split(".")[0]}/${properties.id}/${action}`, body ?? {});
  }

  return {
    "chat.message": async (prompt) => {
      prompted.add(prompt.sessionID);
      if (parents.has(prompt.sessionID)) return;
      if (prompt.sessionID !== latest?.sessionID) contexts = [];
      latest = prompt;
      const fresh = contexts.length === 0 || contexts.length >= MOST_CONTEXTS;
      const { context } = await send(program, "chat.message", { fresh });
      if (context) contexts = fresh ? [context] : [...contexts, context];
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (sessionID === latest?.sessionID) system.push(...contexts);
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (!id) return;
      if (type === "session.created" || type === "session.updated") {
        if (properties.info?.parentID) parents.set(id, properties.info.parentID);
        else if (type === "session.created" && FORK.test(properties.info?.title ?? "")) {
          // OpenCode opens a fork as soon as it has made it.
          session = id;
          wasBusy = false;
          void send(program, type, { session });
        }
      } else if (type === "session.status") {
        const busy = properties.status?.type !== "idle";
        // A session that was left may still be at work, so only a prompt moves the pane to another.
        const moved = busy && prompted.delete(id) && !parents.has(id) && id !== session;
        if (moved) session = id;
        if (busy && id === session) cut = false;
        if (id !== session || (busy === wasBusy && !moved)) return;
        wasBusy = busy;
        tellStatus(id, properties).catch(() => {});
      } else if (type === "session.error" && id === session) {
        cut = true;
      } else if (ASKED.test(type) && isOwn(id)) {
        ask(type, properties).catch(() => {});
      } else if (ANSWERED.test(type) && isOwn(id)) {
        waits.get(properties.requestID)?.abort();
        void send(program, type, { session, properties });
      }
    },
  };
}
