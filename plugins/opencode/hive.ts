// Tells hive which session this OpenCode is in and what it is doing, through `hive hook`.
import { spawn } from "node:child_process";

interface Properties {
  sessionID?: string;
  info?: { parentID?: string; title?: string };
  status?: { type: string };
}

interface Plugin {
  "chat.message"(input: { sessionID: string }): Promise<void>;
  event(input: { event: { type: string; properties?: Properties } }): Promise<void>;
}

const WAITS = /^(permission|question)\.(asked|replied|rejected)$/;
const FORK = /\(fork #\d+\)$/;

let sent: Promise<unknown> = Promise.resolve();

// One hook runs at a time, which keeps the order, and OpenCode waits for none.
function send(program: string, event: string, payload: object): void {
  const input = JSON.stringify({ at: Date.now(), ...payload });
  const run = (done: (result: unknown) => void): void => {
    const child = spawn(program, ["hook", event], { stdio: ["pipe", "ignore", "ignore"] });
    child.on("error", done).on("exit", done);
    child.stdin.on("error", () => {}).end(input);
  };
  sent = sent.then(() => new Promise(run)).catch(() => {});
}

export async function Hive(): Promise<Partial<Plugin>> {
  const program = process.env.HIVE_BIN_PATH;
  if (!program) return {};
  // Kept here and not in the provider, whose memory ends with the daemon.
  const parents = new Map<string, string>();
  const prompted = new Set<string>();
  let session: string | undefined;
  let wasBusy = false;

  const isOwn = (id: string | undefined): boolean =>
    id !== undefined && (id === session || isOwn(parents.get(id)));

  return {
    "chat.message": async ({ sessionID }) => void prompted.add(sessionID),
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      if (!id) return;
      if (type === "session.created" || type === "session.updated") {
        if (properties.info?.parentID) parents.set(id, properties.info.parentID);
        else if (type === "session.created" && FORK.test(properties.info?.title ?? "")) {
          // OpenCode opens a fork as soon as it has made it.
          session = id;
          wasBusy = false;
          send(program, type, { session, properties: {} });
        }
      } else if (type === "session.status") {
        const busy = properties.status?.type !== "idle";
        // A session that was left may still be at work, so only a prompt moves the pane to another.
        const moved = busy && prompted.delete(id) && !parents.has(id) && id !== session;
        if (moved) session = id;
        if (id !== session || (busy === wasBusy && !moved)) return;
        wasBusy = busy;
        send(program, type, { session, properties });
      } else if (WAITS.test(type) && isOwn(id)) {
        send(program, type, { session, properties });
      }
    },
  };
}
