import { useRef } from "preact/hooks";
import { command } from "../state/actions";
import { paneAddress } from "../state/addresses";
import type { ConversationChoices, ListedPane } from "../uhp/types";
import { Glyph } from "../ui/Glyph";
import { GlyphButton } from "../ui/GlyphButton";
import type { Draft } from "./draft";
import { ModelPicker } from "./ModelPicker";
import { Picture } from "./Picture";
import { PromptBox } from "./PromptBox";

interface Props {
  pane: ListedPane;
  draft: Draft;
  choices: ConversationChoices;
  model: string | null;
  onSend: () => void;
}

export function Composer({ pane, draft, choices, model, onSend }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const { text, images } = draft.shown.value;
  const isBusy = pane.status === "working" || pane.status === "blocked";
  const stop = () => void command(pane.pane, { type: "stop" });
  const send = () => {
    onSend();
    draft.send();
  };
  return (
    <div class="composer">
      {images.length > 0 && (
        <div class="pictures">
          {images.map((path) => (
            <span key={path}>
              <Picture path={path} />
              <GlyphButton
                name="close"
                label="Remove the picture"
                onClick={() => draft.change({ images: images.filter((other) => other !== path) })}
              />
            </span>
          ))}
        </div>
      )}
      {pane.status === "unknown" && (
        <p class="doubt muted">
          hive cannot tell what this agent is doing, and a prompt could answer a dialog, so it sends none.{" "}
          <a href={paneAddress(pane.pane, "terminal")}>Type in the terminal</a>
        </p>
      )}
      {draft.sending.value.map((letter) => (
        <p key={letter.key} class="doubt muted clip">
          Sending: {letter.text}
        </p>
      ))}
      {draft.aside.value && (
        <p class="doubt muted aside">
          <span class="clip">Set aside: {draft.aside.value}</span>
          <button class="plain" onClick={draft.bringBack}>
            Bring back
          </button>
        </p>
      )}
      <PromptBox
        pane={pane.pane}
        draft={draft}
        commands={choices.commands}
        placeholder={isBusy ? "Queue a prompt" : "Write a prompt, @ for files, / for commands"}
        onSend={send}
        onEscape={pane.status === "working" ? stop : undefined}
      />
      <footer>
        {!pane.host && (
          <GlyphButton name="picture" label="Attach a picture" onClick={() => picker.current?.click()} />
        )}
        <input
          ref={picker}
          type="file"
          accept="image/png,image/jpeg,image/gif,image/webp"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            void draft.attach(currentTarget.files ?? []);
            currentTarget.value = "";
          }}
        />
        <small class="grow" role="status">
          {draft.uploads.value > 0 && "Uploading…"}
        </small>
        <ModelPicker pane={pane} choices={choices} model={model} />
        {isBusy && (
          <button title="Stop (Esc)" onClick={stop}>
            <Glyph name="stop" />
            Stop
          </button>
        )}
        <button
          class="primary square"
          aria-label="Send"
          title="Send (Enter)"
          disabled={draft.uploads.value > 0 || (text.trim() === "" && images.length === 0)}
          onClick={send}
        >
          <Glyph name="up" />
        </button>
      </footer>
    </div>
  );
}
