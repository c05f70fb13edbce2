// xterm.js writes <style> elements and style attributes, which the content security policy forbids.
// Here both become calls of the CSS object model, which the policy allows. The document itself is changed,
// because xterm.js uses its `documentOverride` option for only some of them.

const sheets = new Map<HTMLElement, CSSStyleSheet>();
const create = document.createElement.bind(document);

function standInForStyle(): HTMLElement {
  const [element, sheet] = [create("template"), new CSSStyleSheet()];
  sheets.set(element, sheet);
  document.adoptedStyleSheets = [...sheets.values()];
  return Object.defineProperty(element, "textContent", { set: sheet.replaceSync.bind(sheet) });
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === "style") this.style.cssText = value;
  else HTMLElement.prototype.setAttribute.call(this, name, value);
}

export function allowTerminalStyles(): void {
  document.createElement = (tag: string) => {
    if (tag === "style") return standInForStyle();
    return tag === "span" ? Object.assign(create(tag), { setAttribute }) : create(tag);
  };
}

/** After a terminal has been disposed of. */
export function dropUnusedStyles(): void {
  for (const element of sheets.keys()) if (!element.isConnected) sheets.delete(element);
  document.adoptedStyleSheets = [...sheets.values()];
}
