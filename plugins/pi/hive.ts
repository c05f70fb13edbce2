// Tells hive which session this pi is in, and brings back its answers, through `hive hook`.
import { spawn } from "node:child_process";

interface Context {
  mode?: string;
  sessionManager?: { getSessionId(): string };
}

interface Event {
  aborted?: boolean;
  message?: { role?: string; stopReason?: string; errorMessage?: string };
}

interface Pi {
  on(event: string, handler: (event: Event, context: Context) => unknown): void;
  sendUserMessage(text: string, options: { deliverAs: "followUp" }): void;
}

// The queue must outlast this module, which pi may load again for a new session.
const shared = globalThis as { hiveSent?: Promise<unknown> };

// One hook runs at a time, which keeps the order. Gives what it printed.
function send(program: string, event: string, payload: object): Promise<string> {
  const run = (done: (output: string) => void): void => {
    const child = spawn(program, ["hook", event, "--launched"], { stdio: ["pipe", "pipe", "ignore"] });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
    child.on("error", () => done("")).on("close", () => done(output));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  };
  const answer = (shared.hiveSent ?? Promise.resolve()).then(() => new Promise(run)).catch(() => "");
  shared.hiveSent = answer;
  return answer;
}

export default function hive(pi: Pi): void {
  const program = process.env.HIVE_BIN_PATH;
  if (!program) return;
  let fresh = true;
  let error: string | undefined;
  // Every hook names the session, in case the daemon was down when it began.
  const tell = (event: string, { mode, sessionManager }: Context, facts: object = {}): Promise<string> =>
    send(program, event, { mode, session: sessionManager?.getSessionId(), ...facts });

  pi.on("session_start", (_, context) => {
    fresh = true;
    void tell("session_start", context);
  });
  pi.on("session_compact", () => void (fresh = true));
  pi.on("before_agent_start", async (_, context) => {
    const content = await tell("before_agent_start", context, { fresh });
    if (!content) return undefined;
    fresh = false;
    return { message: { customType: "hive", content, display: false } };
  });
  pi.on("message_end", ({ message }) => {
    if (message?.role === "assistant") error = message.stopReason === "error" ? message.errorMessage : undefined;
  });
  pi.on("agent_settled", async ({ aborted }, context) => {
    const ending = { aborted, error };
    error = undefined;
    const prompt = await tell("agent_settled", context, ending);
    if (prompt) pi.sendUserMessage(prompt, { deliverAs: "followUp" });
  });
}
