import { options } from "preact";
import { plain } from "./plain";

const SHOWN_PROPERTIES = ["children", "title", "aria-label", "placeholder", "alt"];

function marked(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(marked);
  return typeof value === "string" ? plain(value) : value;
}

/** Passes all text that any component draws through `plain`. What is typed into a field stays as it is. */
export function showPlainText(): void {
  const next = options.vnode;
  options.vnode = (vnode) => {
    const properties = vnode.props as Record<string, unknown>;
    // A node without a type is text, which has passed here as its parent's child.
    if (vnode.type && vnode.type !== "textarea") {
      for (const name of SHOWN_PROPERTIES)
        if (name in properties) properties[name] = marked(properties[name]);
    }
    next?.(vnode);
  };
}
