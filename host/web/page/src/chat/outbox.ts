// Prompts on their way to the daemon. Each has a key, so one that is sent again after a loss runs once.
import { effect, signal, untracked } from "@preact/signals";
import { show } from "../state/route";
import { complain } from "../state/toasts";
import { Refusal, call, coalesce, epoch } from "../uhp/link";
import { kept } from "./kept";

export interface Content {
  text: string;
  images: string[];
}

interface Letter extends Content {
  key: string;
  at: number;
}

/** After this, the person may no longer mean it, so it goes back into the box. */
const FRESH_MS = 120_000;

export function outboxOf(pane: string, giveBack: (content: Content) => void) {
  const stored = kept<Letter[]>(`outbox-${pane}`);
  const letters = signal(stored.get() ?? []);

  function keep(next: Letter[]): void {
    letters.value = next;
    stored.set(next.length > 0 ? next : undefined);
  }

  /** False if it has to wait for a connection. */
  async function deliver(letter: Letter): Promise<boolean> {
    const { text, images, key, at } = letter;
    try {
      if (Date.now() - at > FRESH_MS)
        throw new Error("The connection was lost as this prompt went. It may not have arrived.");
      const sent = await call("conversation.send", {
        pane,
        command: { type: "prompt", text: text.trimEnd(), images, key },
      });
      if (sent.show_terminal) show(pane, "terminal");
    } catch (error) {
      if (error instanceof Refusal && error.code === "lost") return false;
      complain(error);
      giveBack({ text, images });
    }
    keep(letters.value.filter((other) => other !== letter));
    return true;
  }

  // One after the other, so that they keep their order.
  const flush = coalesce(async () => {
    while (letters.value[0] && (await deliver(letters.value[0])));
  });
  effect(() => void (epoch.value > 0 && untracked(flush)));

  function post(content: Content): void {
    keep([...letters.value, { ...content, key: crypto.randomUUID(), at: Date.now() }]);
    flush();
  }

  return { letters, post };
}
