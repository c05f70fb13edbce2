// Mentions and commands in a prompt. They are plain text to the agent, and drawn as chips.
import type { ComponentChildren } from "preact";
import type { ConversationChoices } from "../uhp/types";

interface Span {
  start: number;
  end: number;
}

/** A word becomes a chip once a space has ended it. */
export function chipsOf(text: string, commands: ConversationChoices["commands"]): Span[] {
  return [...text.matchAll(/(?<=^|\s)(@"[^"\n]+"|[@/]\S+)(?=\s)/g)]
    .filter(([word]) => word.startsWith("@") || commands.some(({ name }) => word === `/${name}`))
    .map((match) => ({ start: match.index, end: match.index + match[0].length }));
}

export function withChips(
  text: string,
  commands: ConversationChoices["commands"],
  finished: boolean,
): ComponentChildren {
  const parts: ComponentChildren[] = [];
  let at = 0;
  for (const { start, end } of chipsOf(finished ? `${text} ` : text, commands)) {
    parts.push(text.slice(at, start), <mark class="chip">{text.slice(start, end)}</mark>);
    at = end;
  }
  return [...parts, text.slice(at)];
}
