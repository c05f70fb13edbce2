import type { AnswersProps } from "./Card";
import { ChoiceText } from "./ChoiceText";

export function QuestionAnswers({ request: { choices, multiple, free_text }, answer }: AnswersProps) {
  const submit = (form: HTMLFormElement) => {
    const data = new FormData(form);
    const text = String(data.get("text") ?? "").trim();
    const ticked = data.getAll("choice").map(String);
    if (text || ticked.length > 0) answer(text ? { text } : { choices: ticked });
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      <div class="choices">
        {choices.map((choice) =>
          multiple ? (
            <label key={choice.id} class="check">
              <input type="checkbox" name="choice" value={choice.id} />
              <ChoiceText choice={choice} />
            </label>
          ) : (
            <button key={choice.id} type="button" onClick={() => answer({ choices: [choice.id] })}>
              <ChoiceText choice={choice} />
            </button>
          ),
        )}
      </div>
      {(free_text || multiple) && (
        <footer>
          {free_text && (
            <input
              class="grow"
              name="text"
              aria-label="Your own answer"
              placeholder="Your own answer"
              autocomplete="off"
            />
          )}
          <button class="primary">Answer</button>
        </footer>
      )}
    </form>
  );
}
