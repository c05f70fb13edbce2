import { command } from "../state/actions";
import type { ConversationChoices, ListedPane } from "../uhp/types";
import { returnToPrompt } from "./focus";

interface Props {
  pane: ListedPane;
  choices: ConversationChoices;
  model: string | null;
}

export function ModelPicker({ pane, choices: { models }, model }: Props) {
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
