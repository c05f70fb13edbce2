import { useState } from "preact/hooks";
import type { AnswersProps } from "./Card";
import { InTerminal } from "./InTerminal";
import { covered } from "./Standing";

export function PermissionAnswers({ request, answer }: AnswersProps) {
  const [reason, setReason] = useState("");
  const [prefix, setPrefix] = useState("");
  const deny = () => answer({ decision: "deny", reason: reason.trim() || undefined });
  const always = request.cut ? null : request.always;
  return (
    <footer>
      {always && (
        <small class="covered">
          In this pane, Always covers{" "}
          {request.prefixes.length === 0 ? (
            always.kind === "command" ? (
              "only this command"
            ) : (
              covered(always)
            )
          ) : (
            <select aria-label="What is covered" onChange={(event) => setPrefix(event.currentTarget.value)}>
              <option value="">only this command</option>
              {request.prefixes.map((value) => (
                <option key={value} value={value}>
                  {covered({ kind: "prefix", value })}
                </option>
              ))}
            </select>
          )}
        </small>
      )}
      {request.cut ? (
        <InTerminal pane={request.pane} />
      ) : (
        <button class="primary" onClick={() => answer({ decision: "allow" })}>
          Allow
        </button>
      )}
      {always && (
        <button onClick={() => answer({ decision: "always", prefix: prefix || undefined })}>Always</button>
      )}
      <button onClick={deny}>Deny</button>
      <input
        class="grow"
        aria-label="Reason for a denial"
        placeholder="Why not? (optional)"
        onInput={(event) => setReason(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.isComposing || !reason.trim()) return;
          event.preventDefault();
          deny();
        }}
      />
    </footer>
  );
}
