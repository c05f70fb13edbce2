// What the page and its service worker both call a pane.

export type View = "chat" | "terminal";

export function paneAddress(pane: string, view?: View): string {
  return `#/pane/${encodeURIComponent(pane)}${view ? `/${view}` : ""}`;
}

/** A notification replaces an earlier one of the same tag. */
export function notificationTag(pane: string): string {
  return `hive-${pane}`;
}

export function changesAddress(pane: string): string {
  return `${paneAddress(pane)}/changes`;
}
