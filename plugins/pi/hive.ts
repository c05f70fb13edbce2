// Tells hive which session this pi is in, through `hive hook`.
import { spawn } from "node:child_process";

interface Context {
  mode?: string;
  sessionManager?: { getSessionId(): string };
}

interface Pi {
  on(event: string, handler: (event: unknown, context: Context) => void): void;
}

// Turns repeat the session, in case the daemon was down when it began.
const EVENTS = ["session_start", "agent_start", "agent_settled"];

// The queue must outlast this module, which pi may load again for a new session.
const shared = globalThis as { hiveSent?: Promise<unknown> };

// One hook runs at a time, which keeps the order, and pi waits for none.
function send(program: string, event: string, payload: object): void {
  const run = (done: (result: unknown) => void): void => {
    const child = spawn(program, ["hook", event], { stdio: ["pipe", "ignore", "ignore"] });
    child.on("error", done).on("exit", done);
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  };
  shared.hiveSent = (shared.hiveSent ?? Promise.resolve()).then(() => new Promise(run)).catch(() => {});
}

export default function hive(pi: Pi): void {
  const program = process.env.HIVE_BIN_PATH;
  if (!program) return;
  for (const event of EVENTS) {
    pi.on(event, (_, { mode, sessionManager }) =>
      send(program, event, { mode, session: sessionManager?.getSessionId() }),
    );
  }
}
