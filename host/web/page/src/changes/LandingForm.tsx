import { useState } from "preact/hooks";
import type { PaneLand } from "../uhp/types";
import { Segments } from "../ui/Segments";

type Way = "commits" | "squash" | "pr";

const WAYS: [Way, string][] = [
  ["commits", "Its commits"],
  ["squash", "One commit"],
  ["pr", "Pull request"],
];

export function LandingForm({ pane, onSubmit }: { pane: string; onSubmit: (request: PaneLand) => void }) {
  const [way, setWay] = useState<Way>("commits");
  const submit = (event: Event) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const [message, gate] = ["message", "gate"].map((name) => String(form.get(name)).trim() || null);
    const idempotency_key = crypto.randomUUID();
    onSubmit({ pane, message, gate, squash: way === "squash", pr: way === "pr", idempotency_key });
  };
  return (
    <form onSubmit={submit}>
      <Segments label="How" value={way} choices={WAYS} onChange={setWay} />
      <label class="field">
        Message
        <input name="message" placeholder="Its last request" />
      </label>
      <label class="field">
        Gate
        <input name="gate" autocapitalize="off" spellcheck={false} placeholder="The Git setting hive.gate" />
      </label>
      <footer>
        <button class="primary">Land it</button>
      </footer>
    </form>
  );
}
