import { amount } from "../ui/format";
import { type Figures, costOf } from "./figures";

export function Total({ name, shade, figures }: { name: string; shade?: string; figures: Figures }) {
  return (
    <li class="row total">
      <span class={`swatch ${shade ?? ""}`} />
      <span class="clip grow">{name}</span>
      <small>{amount(figures.tokens)} tokens</small>
      <strong>{costOf(figures)}</strong>
    </li>
  );
}
