import type { ComponentChildren } from "preact";

export function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  return children ? [<dt>{name}</dt>, <dd class="verbatim">{children}</dd>] : null;
}
