import { useState } from "preact/hooks";
import { command } from "../state/actions";
import type { ConversationChoices, ListedPane } from "../uhp/types";
import { returnToPrompt } from "./focus";

interface Props {
  pane: ListedPane;
  choices: ConversationChoices;
  model: string | null;
}

/** It always shows what the agent has recorded, never what was merely asked for. */
export function ModelPicker({ pane, choices: { models }, model }: Props) {
  const [busy, setBusy] = useState(false);
  if (models.length === 0) return <small class="clip">{model}</small>;
  const shown = models.some(({ id }) => id === model) ? (model ?? "") : "";
  const choose = async (wanted: string) => {
    returnToPrompt();
    setBusy(true);
    await command(pane.pane, { type: "model", model: wanted });
    setBusy(false);
  };
  return (
    <select
      class="plain"
      aria-label="Model"
      value={shown}
      disabled={busy}
      onChange={(event) => void choose(event.currentTarget.value)}
    >
      <option value="" hidden>
        {model ?? "Model"}
      </option>
      {models.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}
