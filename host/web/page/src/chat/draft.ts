// The unsent prompt. The daemon keeps it; until the daemon has it, the tab's own storage does.
import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { command } from "../state/actions";
import { attempt, complain } from "../state/toasts";
import { api, call, coalesce, epoch, hostOf } from "../uhp/link";

interface Content {
  text: string;
  images: string[];
}

const SAVE_AFTER_MS = 400;
const MAX_PICTURE_MIB = 10;

async function upload(file: File): Promise<string> {
  if (file.size > MAX_PICTURE_MIB << 20)
    throw new Error(`${file.name}: a picture may have ${MAX_PICTURE_MIB} MiB at most.`);
  const response = await fetch(api("pictures"), { method: "POST", body: file });
  if (!response.ok) throw new Error(`${file.name}: ${await response.text()}`);
  return ((await response.json()) as { path: string }).path;
}

function draftOf(pane: string) {
  const key = `unsaved-${pane}`;
  const unsaved = () => sessionStorage.getItem(key);
  const content = signal<Content>(JSON.parse(unsaved() ?? '{"text":"","images":[]}'));
  /** Oldest first. */
  const history = signal<string[]>([]);
  const uploads = signal(0);
  const sending = signal(0);
  let timer: number | undefined;
  let lastSend: Promise<unknown> = Promise.resolve();

  const save = coalesce(async () => {
    const stored = unsaved();
    if (stored === null) return;
    // After a failure it stays in the tab's storage, and goes with the next change or connection.
    const saved = await call("conversation.set_draft", { pane, ...(JSON.parse(stored) as Content) }).catch(
      () => {},
    );
    if (saved && unsaved() === stored) sessionStorage.removeItem(key);
  });

  function change(changes: Partial<Content>): void {
    content.value = { ...content.value, ...changes };
    sessionStorage.setItem(key, JSON.stringify(content.value));
    clearTimeout(timer);
    timer = window.setTimeout(save, SAVE_AFTER_MS);
  }

  async function load(): Promise<void> {
    const before = content.value;
    const stored = await call("conversation.draft", { pane }).catch(() => {});
    if (!stored) return;
    history.value = stored.history;
    if (unsaved() !== null) save();
    else if (content.value === before) content.value = { text: stored.text, images: stored.images };
  }

  async function attach(files: Iterable<File>): Promise<void> {
    for (const file of Array.from(files)) {
      if (hostOf(pane)) return complain("A picture cannot be sent to an agent on another machine.");
      uploads.value += 1;
      const path = await attempt(upload(file));
      if (path) change({ images: [...content.value.images, path] });
      uploads.value -= 1;
    }
  }

  /** Empties the box at once. A prompt that is refused comes back, ahead of what was typed since. */
  async function send(): Promise<void> {
    const { text, images } = content.value;
    if (uploads.value > 0 || (text.trim() === "" && images.length === 0)) return;
    change({ text: "", images: [] });
    sending.value += 1;
    // One after the other, so that they keep their order.
    const taken = await (lastSend = lastSend.then(() =>
      command(pane, { type: "prompt", text: text.trimEnd(), images }),
    ));
    sending.value -= 1;
    const since = content.value;
    if (!taken)
      return change({
        text: [text, since.text].filter(Boolean).join("\n"),
        images: [...images, ...since.images],
      });
    if (text.trim())
      history.value = [...history.value.filter((earlier) => earlier !== text.trimEnd()), text.trimEnd()];
  }

  return { content, history, uploads, sending, change, load, attach, send };
}

export type Draft = ReturnType<typeof draftOf>;

/** They outlive the chat, so that an upload or a send that ends after a flip still finds its draft. */
const drafts = new Map<string, Draft>();

export function useDraft(pane: string): Draft {
  const draft = useMemo(() => drafts.get(pane) ?? draftOf(pane), [pane]);
  drafts.set(pane, draft);
  useEffect(() => void draft.load(), [draft, epoch.value]);
  return draft;
}
