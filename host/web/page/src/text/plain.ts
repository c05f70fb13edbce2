// The rule of host/core/src/plain.rs, for the page. Both are tested against fixtures/text/hidden.json.

const BLANK = String.raw`\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029\ufff9-\ufffb`;
const SHAPED = String.raw`[^\0-\x7f\s${BLANK}]`;
const JOINER = String.raw`(?:\u200c|\u200d|\u034f|\u180e)`;
const tags = (text: string) => String.fromCodePoint(...Array.from(text, (it) => 0xe0000 + it.charCodeAt(0)));
const KEPT = [
  String.raw`[\n\t]`,
  ...["gbeng", "gbsct", "gbwls"].map((country) => `🏴${tags(`${country}\x7f`)}`),
  `(?<=${SHAPED})${JOINER}|${JOINER}(?=${SHAPED})`,
  String.raw`(?<=${SHAPED})\p{Variation_Selector}|\p{Variation_Selector}(?=\u20e3)`,
];
const HIDDEN = new RegExp(`(${KEPT.join("|")})|[${BLANK}]`, "gu");

/** Shows what reorders its neighbours, or has no picture, as `�`. Joiners that shape an emoji or a word stay. */
export function plain(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(HIDDEN, (_, kept?: string) => kept ?? "\ufffd");
}
