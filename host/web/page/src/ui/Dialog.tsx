import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { GlyphButton } from "./Glyph";

interface Props {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** The browser keeps the focus inside, closes it on Escape and gives the focus back. */
export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onCancel={onClose}>
      <header>
        <h2>{title}</h2>
        <GlyphButton name="close" label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

interface Question {
  title: string;
  text: string;
  action: string;
}

const asked = signal<Question & { settle: (agreed: boolean) => void }>();

export function confirm(question: Question): Promise<boolean> {
  return new Promise((settle) => (asked.value = { ...question, settle }));
}

export function Confirmation() {
  if (!asked.value) return null;
  const { title, text, action, settle } = asked.value;
  const answer = (agreed: boolean) => () => {
    asked.value = undefined;
    settle(agreed);
  };
  return (
    <Dialog title={title} onClose={answer(false)}>
      <p class="verbatim">{text}</p>
      <footer>
        <button autofocus onClick={answer(false)}>
          Cancel
        </button>
        {/* The second half of a double click may land here, on what the first half opened. */}
        <button class="primary" onClick={({ detail }) => detail <= 1 && answer(true)()}>
          {action}
        </button>
      </footer>
    </Dialog>
  );
}
