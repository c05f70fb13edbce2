import { isTouch } from "../state/theme";

/** For when a control goes away. With the focus nowhere, the next words would be taken for shortcuts. */
export function returnToPrompt(): void {
  if (!isTouch) document.querySelector<HTMLElement>(".composer textarea")?.focus();
}
