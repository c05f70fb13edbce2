import { useId } from "preact/hooks";

interface Props<T> {
  label: string;
  value: T;
  choices: [T, string][];
  onChange: (value: T) => void;
}

/** Radio buttons drawn as one control. */
export function Segments<T extends string>({ label, value, choices, onChange }: Props<T>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {choices.map(([choice, text]) => (
        <label key={choice}>
          <input type="radio" name={name} checked={choice === value} onChange={() => onChange(choice)} />
          {text}
        </label>
      ))}
    </div>
  );
}
