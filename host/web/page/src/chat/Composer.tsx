import { useRef } from "preact/hooks";
import { command } from "../state/actions";
import { paneAddress } from "../state/route";
import type { ConversationChoices, PaneSummary } from "../uhp/types";
import { Glyph, GlyphButton } from "../ui/Glyph";
import { Picture } from "./chips";
import type { Draft } from "./draft";
import { returnToPrompt } from "./focus";
import { PromptBox } from "./PromptBox";

interface Props {
  pane: PaneSummary;
  draft: Draft;
  choices: ConversationChoices;
  model: string | null;
  onSend: () => void;
}

function ModelPicker({ pane, choices: { models }, model }: Pick<Props, "pane" | "choices" | "model">) {
  if (models.length === 0) return <small class="clip">{model}</small>;
  const isListed = models.some(({ id }) => id === model);
  const choose = async (select: HTMLSelectElement) => {
    returnToPrompt();
    if (!(await command(pane.pane, { type: "model", model: select.value })))
      select.value = isListed ? (model ?? "") : "";
  };
  return (
    <select
      key={model}
      class="plain"
      aria-label="Model"
      onChange={(event) => void choose(event.currentTarget)}
    >
      {!isListed && (
        <option value="" hidden>
          {model ?? "Model"}
        </option>
      )}
      {models.map(({ id, name }) => (
        <option
          key={id}
          value={id}
          ref={(option) => void (option && (option.defaultSelected = id === model))}
        >
          {name}
        </option>
      ))}
    </select>
  );
}

export function Composer({ pane, draft, choices, model, onSend }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const { text, images } = draft.content.value;
  const isBusy = pane.status === "working" || pane.status === "blocked";
  const stop = () => void command(pane.pane, { type: "stop" });
  const send = () => {
    onSend();
    void draft.send();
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
      <PromptBox
        pane={pane.pane}
        draft={draft}
        commands={choices.commands}
        placeholder={isBusy ? "Queue a prompt" : "Write a prompt, @ for files, / for commands"}
        onSend={send}
        onEscape={pane.status === "working" ? stop : undefined}
      />
      <footer>
        <GlyphButton name="picture" label="Attach a picture" onClick={() => picker.current?.click()} />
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
          {draft.uploads.value > 0 ? "Uploading…" : draft.sending.value > 0 && "Sending…"}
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
