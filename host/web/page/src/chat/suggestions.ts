// What `@` and `/` offer for the word before the caret.
import { panes } from "../state/hive";
import { call, hostOf } from "../uhp/link";
import type { ConversationChoices } from "../uhp/types";
import { useRead } from "../uhp/useRead";

export interface Suggestion {
  word: string;
  title: string;
  detail: string;
  kind: string;
}

const MAX_SHOWN = 50;

export function wordBefore(text: string, caret: number): string {
  return /(?<=^|\s)[@/]\S*$/.exec(text.slice(0, caret))?.[0] ?? "";
}

export function useSuggestions(
  pane: string,
  word: string,
  isFirst: boolean,
  commands: ConversationChoices["commands"],
) {
  const query = word.slice(1).toLowerCase();
  const isMention = word.startsWith("@");
  const find = async () =>
    isMention ? (await call("conversation.files", { pane, query: word.slice(1) })).files : [];
  const files = useRead(find, [pane, word]).value ?? [];
  const found: Suggestion[] = [];
  if (isMention) {
    for (const other of panes.value?.filter(({ host }) => host === hostOf(pane)) ?? []) {
      const mention = `@pane:${other.name && !/\s/.test(other.name) ? other.name : other.pane.split("@")[0]}`;
      if (other.pane === pane || !`${mention} ${other.label}`.toLowerCase().includes(query)) continue;
      found.push({ word: mention, title: other.label, detail: other.status ?? "", kind: "pane" });
    }
    for (const path of files) {
      found.push({
        word: /\s/.test(path) ? `@"${path}"` : `@${path}`,
        title: path,
        detail: "",
        kind: "file",
      });
    }
  } else if (word) {
    // A command counts only at the start of a prompt. A skill can be named anywhere.
    const rank = (name: string) => (name === query ? 0 : name.startsWith(query) ? 1 : 2);
    const offered = commands.filter(
      ({ name, kind }) => (isFirst || kind === "skill") && name.toLowerCase().includes(query),
    );
    for (const { name, description, kind } of offered.toSorted((a, b) => rank(a.name) - rank(b.name))) {
      found.push({ word: `/${name}`, title: `/${name}`, detail: description, kind });
    }
  }
  return found.slice(0, MAX_SHOWN);
}
