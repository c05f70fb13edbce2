// The unsent prompt. The daemon keeps it for all devices.
import { computed, signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { attempt, complain } from "../state/toasts";
import { Refusal, call, coalesce, epoch, hostOf, listen } from "../uhp/link";
import { kept } from "./kept";
import { type Content, outboxOf } from "./outbox";
import { upload } from "./upload";

const SAVE_AFTER_MS = 400;
const EMPTY: Content = { text: "", images: [] };

/** Loses no word of either. */
function joined(first: Content, second: Content): Content {
  const text = second.text.includes(first.text)
    ? second.text
    : [first.text, second.text].filter(Boolean).join("\n");
  return { text, images: [...new Set([...first.images, ...second.images])] };
}

function draftOf(pane: string) {
  /** `base` is what the daemon had when the typing began. */
  const unsaved = kept<Content & { base: string }>(`unsaved-${pane}`);
  const content = signal<Content>(unsaved.get() ?? EMPTY);
  let base = unsaved.get()?.base ?? "";
  /** Oldest first. */
  const history = signal<string[]>([]);
  /** An earlier prompt that the box shows in place of the draft. */
  const recalled = signal<string>();
  /** The draft, while an earlier prompt is being edited in its place. */
  const keptAside = kept<string>(`aside-${pane}`);
  const aside = signal(keptAside.get() ?? "");
  const uploads = signal(0);
  const outbox = outboxOf(pane, (refused) => change(joined(refused, content.value)));
  let timer: number | undefined;

  const save = coalesce(async () => {
    const saving = content.value;
    if (!unsaved.get()) return;
    try {
      await call("conversation.set_draft", { pane, text: saving.text, images: saving.images, base });
      base = saving.text;
      unsaved.set(content.value === saving ? undefined : { ...content.value, base });
    } catch (error) {
      // After any other failure it goes with the next change or connection.
      if (!(error instanceof Refusal && error.code === "conflict")) return;
      const theirs = await call("conversation.draft", { pane }).catch(() => {});
      if (!theirs) return;
      base = theirs.text;
      change(joined(theirs, content.value));
    }
  });

  function change(changes: Partial<Content>): void {
    content.value = { ...content.value, ...changes };
    unsaved.set({ ...content.value, base });
    clearTimeout(timer);
    timer = window.setTimeout(save, SAVE_AFTER_MS);
  }

  const load = coalesce(async () => {
    const [before, wasSaved] = [content.value, !unsaved.get()];
    const stored = await call("conversation.draft", { pane }).catch(() => {});
    if (!stored) return;
    history.value = stored.history;
    if (!wasSaved) return save();
    if (content.value !== before) return;
    base = stored.text;
    content.value = { text: stored.text, images: stored.images };
  });

  function setAside(text: string): void {
    aside.value = text;
    keptAside.set(text || undefined);
  }

  function bringBack(): void {
    change(joined({ text: aside.value, images: [] }, content.value));
    setAside("");
  }

  function type(text: string): void {
    if (recalled.value !== undefined) setAside(joined({ text: aside.value, images: [] }, content.value).text);
    recalled.value = undefined;
    change({ text });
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

  const shown = computed(() =>
    recalled.value === undefined ? content.value : { text: recalled.value, images: [] },
  );

  /** Empties the box at once. A prompt that is refused comes back, ahead of what was typed since. */
  function send(): void {
    const { text, images } = shown.value;
    if (uploads.value > 0 || (text.trim() === "" && images.length === 0)) return;
    outbox.post({ text, images });
    if (recalled.value === undefined) change(EMPTY);
    recalled.value = undefined;
    if (aside.value) bringBack();
  }

  const sending = outbox.letters;
  return {
    content,
    shown,
    history,
    recalled,
    aside,
    uploads,
    sending,
    change,
    type,
    bringBack,
    load,
    attach,
    send,
  };
}

export type Draft = ReturnType<typeof draftOf>;

/** They outlive the chat, so that an upload or a send that ends after a flip still finds its draft. */
const drafts = new Map<string, Draft>();

export function useDraft(pane: string): Draft {
  const draft = useMemo(() => drafts.get(pane) ?? draftOf(pane), [pane]);
  drafts.set(pane, draft);
  useEffect(() => {
    draft.load();
    return listen(
      ({ event, data }) => event === "conversation.draft_changed" && data.pane === pane && draft.load(),
    );
  }, [draft, epoch.value]);
  return draft;
}
