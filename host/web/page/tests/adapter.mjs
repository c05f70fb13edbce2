// An ACP adapter that thinks aloud, and asks before it edits or writes a file.
import { createInterface } from "node:readline";

const write = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tell = (sessionUpdate, more) =>
  write({ method: "session/update", params: { sessionId: "s", update: { sessionUpdate, ...more } } });
const options = [
  { optionId: "yes", name: "Yes", kind: "allow_once" },
  { optionId: "no", name: "No", kind: "reject_once" },
];
let turn;

for await (const line of createInterface(process.stdin)) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "initialize") write({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
  else if (method === "session/new") write({ id, result: { sessionId: "s" } });
  else if (method === "session/prompt") {
    const [verb, path] = params.prompt[0].text.split(" ");
    const diff = {
      type: "diff",
      path,
      oldText: verb === "edit" ? "same\nold\n" : null,
      newText: "same\nnew\nmore\n",
    };
    const toolCall = { toolCallId: path, title: path, kind: "edit", content: [diff] };
    turn = { id, toolCallId: path };
    tell("agent_thought_chunk", { content: { type: "text", text: `Should I **${verb}** it?` } });
    tell("tool_call", toolCall);
    write({ id: "ask", method: "session/request_permission", params: { sessionId: "s", toolCall, options } });
  } else if (id === "ask") {
    tell("tool_call_update", {
      toolCallId: turn.toolCallId,
      status: result.outcome.optionId === "yes" ? "completed" : "failed",
    });
    write({ id: turn.id, result: { stopReason: "end_turn" } });
  }
}
