import { Code } from "../text/Code";
import { Diff } from "../text/Diff";
import type { ConversationTool } from "../uhp/types";
import { Fields } from "./Fields";
import { Fold } from "./Fold";

const UNAPPLIED = {
  running: "proposed",
  finished: undefined,
  interrupted: "not applied: denied or stopped",
  failed: "not applied: denied or failed",
};

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

export function ToolCall({ tool }: { tool: ConversationTool }) {
  return (
    <>
      <Fold title={tool.name} detail={tool.summary} outcome={tool.outcome}>
        <Fields input={parsed(tool.input)} />
        {tool.output && <Code text={tool.output} />}
      </Fold>
      {tool.diffs.map((change) => (
        <Diff change={change} unapplied={UNAPPLIED[tool.outcome ?? "running"]} />
      ))}
    </>
  );
}
