import { useId } from "preact/hooks";
import type { AgentOption } from "../uhp/types";
import { configure } from "./configure";

export function OptionField({ agent, option, more }: { agent: string; option: AgentOption; more: string[] }) {
  const list = useId();
  const store = (value: string) => void configure({ agent, options: { [option.id]: value.trim() } });
  const values = new Set([...option.choices, ...more, ...(option.value ? [option.value] : [])]);
  const choices = [...values].map((value) => <option key={value}>{value}</option>);
  const usual = option.default ?? "The agent's own choice";
  if (!option.free_text) {
    return (
      <select
        aria-label={option.label}
        value={option.value ?? ""}
        onChange={(event) => store(event.currentTarget.value)}
      >
        <option value="">{usual}</option>
        {choices}
      </select>
    );
  }
  return (
    <>
      <input
        aria-label={option.label}
        list={list}
        placeholder={usual}
        defaultValue={option.value ?? ""}
        onChange={(event) => store(event.currentTarget.value)}
      />
      <datalist id={list}>{choices}</datalist>
    </>
  );
}
