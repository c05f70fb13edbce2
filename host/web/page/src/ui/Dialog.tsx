import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { GlyphButton } from "./GlyphButton";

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
