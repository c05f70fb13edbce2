import { h } from "preact";
import { Glyph } from "./Glyph";

const SHAPES = /<(path|rect|circle|ellipse)( [^>]*)>/g;
const ALLOWED =
  /^(viewBox|d|c?[xy]|r[xy]?|width|height|transform|opacity|clip-rule|fill(-rule|-opacity)?|stroke(-[a-z]+)?)$/;

function attributes(tag: string): Record<string, string> {
  const pairs = [...tag.matchAll(/ ([\w-]+)="([^"]*)"/g)].map(
    ([, name = "", value = ""]) => [name, value] as const,
  );
  return Object.fromEntries(pairs.filter(([name, value]) => ALLOWED.test(name) && !/url|\\/i.test(value)));
}

/** A manifest wrote the icon, so it is never parsed as markup: known shapes and attributes are copied out. */
export function AgentIcon({ svg }: { svg: string | null | undefined }) {
  if (!svg) {
    return (
      <span class="agent-icon">
        <Glyph name="terminal" />
      </span>
    );
  }
  const shapes = [...svg.matchAll(SHAPES)].map(([, shape = "", rest = ""]) => h(shape, attributes(rest)));
  return (
    <span class="agent-icon" aria-hidden="true">
      <svg {...attributes(svg.slice(0, svg.indexOf(">")))}>{shapes}</svg>
    </span>
  );
}
