import { useState } from "preact/hooks";
import { spawn } from "../state/actions";
import { agentOf } from "../state/hive";
import { attempt } from "../state/toasts";
import { place } from "../uhp/link";
import type { PastSession } from "../uhp/types";
import { AgentIcon } from "../ui/AgentIcon";
import { moment, shortPath } from "../ui/format";

export function Session({ session }: { session: PastSession }) {
  const [busy, setBusy] = useState(false);
  const resume = async () => {
    setBusy(true);
    const origin = { cwd: session.cwd ?? place.value.cwd };
    await attempt(
      spawn({ agent: session.agent, profile: session.profile, continues: { session: session.id }, origin }),
    );
    setBusy(false);
  };
  return (
    <li class="row">
      <AgentIcon svg={agentOf(session.agent)?.icon} />
      <span class="lines">
        <span class="clip">{session.title ?? session.id}</span>
        {session.snippet && <small>{session.snippet}</small>}
        <small class="clip">
          {[moment(session.updated_ms), session.profile, shortPath(session.cwd ?? "")]
            .filter(Boolean)
            .join(" · ")}
        </small>
      </span>
      <button disabled={busy} onClick={resume}>
        Resume
      </button>
    </li>
  );
}
