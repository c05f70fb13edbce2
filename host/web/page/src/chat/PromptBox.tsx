// A plain text area, so that undo, input methods and phone keyboards all work. Chips are drawn behind it.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isTouch } from "../state/theme";
import type { ConversationChoices } from "../uhp/types";
import { chipsOf, withChips } from "./chips";
import type { Draft } from "./draft";
import { type Suggestion, useSuggestions, wordBefore } from "./suggestions";

interface Props {
  pane: string;
  draft: Draft;
  commands: ConversationChoices["commands"];
  placeholder: string;
  onSend: () => void;
  /** Without it, Escape leaves the box. */
  onEscape?: () => void;
}

export function PromptBox({ pane, draft, commands, placeholder, onSend, onEscape }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  const { text } = draft.shown.value;
  /** Where the person last typed. Undefined hides the suggestions. */
  const [caret, setCaret] = useState<number>();
  const [chosen, setChosen] = useState(0);
  /** How far back in the history the box is, while it shows an earlier prompt. */
  const depth = useRef(0);
  const isRecalled = draft.recalled.value !== undefined;
  const word = caret === undefined ? "" : wordBefore(text, caret);
  const suggestions = useSuggestions(pane, word, word.length === caret, commands);
  const active = Math.min(chosen, suggestions.length - 1);

  useLayoutEffect(() => void (isTouch || box.current?.focus()), []);
  useLayoutEffect(() => {
    document.getElementById(`suggestion-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  function replace(start: number, end: number, words: string): void {
    box.current?.setRangeText(words, start, end, "end");
    draft.type(box.current?.value ?? "");
    setCaret(undefined);
  }

  function pick(suggestion: Suggestion): void {
    replace((caret ?? 0) - word.length, caret ?? 0, `${suggestion.word} `);
  }

  function walkHistory(by: 1 | -1): boolean {
    const back = (isRecalled ? depth.current : 0) + by;
    if (back < 0 || back > draft.history.value.length) return false;
    depth.current = back;
    draft.recalled.value = back === 0 ? undefined : draft.history.value.at(-back);
    setCaret(undefined);
    return true;
  }

  function inList(key: string): boolean {
    const suggestion = suggestions[active];
    if (!suggestion) return false;
    if (key === "ArrowDown") setChosen((active + 1) % suggestions.length);
    else if (key === "ArrowUp") setChosen((active || suggestions.length) - 1);
    else if (key === "Escape") setCaret(undefined);
    // A command that was typed in full is sent by the first Enter.
    else if (key === "Tab" || (key === "Enter" && (suggestion.word !== text || word[0] === "@")))
      pick(suggestion);
    else return false;
    return true;
  }

  function inText(key: string, { selectionStart: start, selectionEnd: end }: HTMLTextAreaElement): boolean {
    if (key === "Enter" && !isTouch) {
      onSend();
      return true;
    }
    if (key === "Escape") {
      if (onEscape) onEscape();
      else box.current?.blur();
      return true;
    }
    if (start !== end) return false;
    // In the person's own text the arrows must still move between wrapped lines.
    if (key === "ArrowUp" && (start === 0 || isRecalled)) return walkHistory(1);
    if (key === "ArrowDown" && isRecalled) return walkHistory(-1);
    const endsHere = (chip: { end: number }) =>
      chip.end === start || (chip.end + 1 === start && text[chip.end] === " ");
    const chip = key === "Backspace" && chipsOf(text, commands).find(endsHere);
    if (chip) replace(chip.start, start, "");
    return Boolean(chip);
  }

  return (
    <>
      {suggestions.length > 0 && (
        <ul class="suggestions" id="suggestions" role="listbox" aria-label="Suggestions">
          {suggestions.map((suggestion, index) => (
            <li
              key={suggestion.word}
              id={`suggestion-${index}`}
              role="option"
              aria-selected={index === active}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => pick(suggestion)}
            >
              <span class="clip">{suggestion.title}</span>
              <small class="clip">{suggestion.detail}</small>
              <small>{suggestion.kind}</small>
            </li>
          ))}
        </ul>
      )}
      <div class="prompt-box">
        <div>
          <div class="mirror" aria-hidden="true">
            {withChips(text, commands, false)}
            {"\n"}
          </div>
          <textarea
            ref={box}
            rows={1}
            value={text}
            aria-label="Prompt"
            aria-autocomplete="list"
            aria-controls="suggestions"
            aria-activedescendant={active < 0 ? undefined : `suggestion-${active}`}
            placeholder={placeholder}
            onInput={({ currentTarget }) => {
              draft.type(currentTarget.value);
              setCaret(currentTarget.selectionStart);
              setChosen(0);
            }}
            onKeyDown={(event) => {
              if (event.isComposing || event.shiftKey || event.altKey) return;
              if (inList(event.key) || inText(event.key, event.currentTarget)) event.preventDefault();
              else if (/^(Arrow|Home|End)/.test(event.key)) setCaret(undefined);
            }}
            onPointerDown={() => setCaret(undefined)}
            onBlur={() => setCaret(undefined)}
            onPaste={(event) => {
              const data = event.clipboardData;
              // Text that is copied from an office program comes with a picture of itself.
              if (!data?.files.length || (data.types.includes("text/html") && data.getData("text/plain")))
                return;
              event.preventDefault();
              void draft.attach(data.files);
            }}
          />
        </div>
      </div>
    </>
  );
}
