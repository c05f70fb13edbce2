// xterm.js writes <style> elements and style attributes, which the content security policy forbids.
// This view of the document turns both into calls of the CSS object model, which the policy allows.

export function strictDocument(): { document: Document; release: () => void } {
  const sheets: CSSStyleSheet[] = [];

  function createElement(tag: string): HTMLElement {
    const element = document.createElement(tag === "style" ? "template" : tag);
    if (tag === "style") {
      const sheet = new CSSStyleSheet();
      sheets.push(sheet);
      document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
      Object.defineProperty(element, "textContent", { set: sheet.replaceSync.bind(sheet) });
    } else if (tag === "span") {
      element.setAttribute = setAttribute;
    }
    return element;
  }

  return {
    document: new Proxy(document, {
      get(target, name) {
        const value: unknown = name === "createElement" ? createElement : Reflect.get(target, name);
        return typeof value === "function" ? value.bind(target) : value;
      },
    }),
    release() {
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => !sheets.includes(sheet));
    },
  };
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === "style") this.style.cssText = value;
  else HTMLElement.prototype.setAttribute.call(this, name, value);
}
