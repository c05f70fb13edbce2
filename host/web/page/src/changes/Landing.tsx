import { useEffect, useState } from "preact/hooks";
import { paneAddress } from "../state/addresses";
import { panes } from "../state/hive";
import { go } from "../state/route";
import { attempt } from "../state/toasts";
import { Refusal, call, epoch, hostOf } from "../uhp/link";
import type { Landed, PaneLand } from "../uhp/types";
import { Dialog } from "../ui/Dialog";
import { LandingForm } from "./LandingForm";

export function Landing({ pane, onClose }: { pane: string; onClose: () => void }) {
  const [request, setRequest] = useState<PaneLand>();
  const [result, setResult] = useState<Landed | Refusal>();
  // Its key makes asking again, on the next connection, a wait for the same landing.
  useEffect(() => {
    if (!request || result) return;
    call("pane.land", request).then(setResult, (error: Refusal) => error.code !== "lost" && setResult(error));
  }, [request, epoch.value]);

  const sendBack = async (text: string) => {
    if (await attempt(call("agent.deliver", { pane, text, agent_only: true }))) go(paneAddress(pane));
  };
  const remove = async (path: string) => {
    if (await attempt(call("worktree.remove", { path, closing: pane.split("@")[0] }, hostOf(pane)))) go("#/");
  };
  const progress = panes.value?.find((other) => other.pane === pane)?.landing?.words;
  const [refusal, landed] = result instanceof Refusal ? [result] : [undefined, result];
  const [followUp, worktree] = [refusal?.followUp, landed?.worktree];
  return (
    <Dialog title="Land this work" onClose={onClose}>
      {!request && <LandingForm pane={pane} onSubmit={setRequest} />}
      {request && !result && <p role="status">{progress || "landing"}… It goes on if you leave.</p>}
      {refusal && (
        <pre class="bad verbatim" role="alert">
          {refusal.message}
        </pre>
      )}
      {landed && (
        <p role="status" class="verbatim">
          {landed.url ? `The pull request is ${landed.url}` : `${landed.branch} is on ${landed.into}.`}
        </p>
      )}
      {result && (
        <footer>
          <button onClick={onClose}>Done</button>
          {followUp && <button onClick={() => void sendBack(followUp)}>Send it to the agent</button>}
          {worktree && <button onClick={() => void remove(worktree)}>Close and remove the worktree</button>}
        </footer>
      )}
    </Dialog>
  );
}
