import { Glyph, type GlyphName } from "./Glyph";

interface Props {
  name: GlyphName;
  label: string;
  onClick: () => void;
}

export function GlyphButton({ name, label, onClick }: Props) {
  return (
    <button type="button" class="plain" aria-label={label} title={label} onClick={onClick}>
      <Glyph name={name} />
    </button>
  );
}
