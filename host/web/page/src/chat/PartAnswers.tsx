import { useState } from "preact/hooks";
import type { AnswersProps } from "./Card";
import { ChoiceText } from "./ChoiceText";

/** For several questions that are asked at once. */
export function PartAnswers({ request: { parts }, answer }: AnswersProps) {
  const [isIncomplete, setIncomplete] = useState(false);
  const submit = (form: HTMLFormElement) => {
    const data = new FormData(form);
    const choices = parts.map(({ multiple }, index) => {
      const given = data
        .getAll(`${index}`)
        .map((value) => String(value).trim())
        .filter(Boolean);
      // The person's own words come last, and beat a choice that cannot be unticked.
      return (multiple ? given : given.slice(-1)).join(", ");
    });
    setIncomplete(choices.includes(""));
    if (!choices.includes("")) answer({ choices });
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      {parts.map(({ text, choices, multiple }, index) => (
        <fieldset class="choices" key={index}>
          <legend class="verbatim">{text}</legend>
          {choices.map((choice) => (
            <label key={choice.id} class="check">
              <input type={multiple ? "checkbox" : "radio"} name={`${index}`} value={choice.label} />
              <ChoiceText choice={choice} />
            </label>
          ))}
          <input
            name={`${index}`}
            aria-label="Your own answer"
            placeholder="Your own answer"
            autocomplete="off"
          />
        </fieldset>
      ))}
      <footer>
        <button class="primary">Answer</button>
        {isIncomplete && <small class="bad">Each question needs an answer.</small>}
      </footer>
    </form>
  );
}
