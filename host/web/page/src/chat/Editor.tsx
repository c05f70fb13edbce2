import { useLayoutEffect, useRef } from "preact/hooks";
import { isTouch } from "../state/theme";
import { returnToPrompt } from "./focus";

interface Props {
  text: string;
  action: string;
  /** It stays open, with its text, unless this gives true. */
  onSave: (text: string) => Promise<boolean>;
  onClose: () => void;
}

/** Changes a prompt in place. */
export function Editor({ text, action, onSave, onClose }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(text.length, text.length);
    return returnToPrompt;
  }, []);
  const save = async () => {
    if (await onSave(box.current?.value ?? text)) onClose();
  };
  return (
    <div class="editor">
      <textarea
        ref={box}
        rows={3}
        aria-label="Edited prompt"
        defaultValue={text}
        onKeyDown={(event) => {
          if (event.isComposing) return;
          if (event.key === "Escape") onClose();
          if (event.key !== "Enter" || event.shiftKey || isTouch) return;
          event.preventDefault();
          void save();
        }}
      />
      <footer>
        <button onClick={onClose}>Cancel</button>
        <button class="primary" onClick={save}>
          {action}
        </button>
      </footer>
    </div>
  );
}
