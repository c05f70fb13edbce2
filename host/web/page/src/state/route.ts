// Where the person is. It lives in the address, so that a reload and the Back button keep it.
import { signal } from "@preact/signals";
import { type View, paneAddress } from "./addresses";

type Route =
  | { page: "overview" | "settings" | "usage" | "tasks" }
  | { page: "changes"; pane: string }
  | { page: "pane"; pane: string; view?: View };

function parse(): Route {
  const [, pane, view] = /^#\/pane\/([^/]+)(?:\/(chat|terminal|changes))?$/.exec(location.hash) ?? [];
  if (pane && view === "changes") return { page: "changes", pane: decodeURIComponent(pane) };
  if (pane) return { page: "pane", pane: decodeURIComponent(pane), view: view as View | undefined };
  return {
    page:
      (["settings", "usage", "tasks"] as const).find((page) => location.hash === `#/${page}`) ?? "overview",
  };
}

export const route = signal(parse());
addEventListener("hashchange", () => (route.value = parse()));

export function go(address: string): void {
  location.hash = address;
}

/** Flipping is no step in the browser's history. */
export function show(pane: string, view: View): void {
  location.replace(paneAddress(pane, view));
}
