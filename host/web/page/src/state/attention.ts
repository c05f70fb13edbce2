// Telling the person who waits: the tab's title and the browser's notifications.
import { effect, signal } from "@preact/signals";
import { call, link, listen } from "../uhp/link";
import { needsPerson } from "./condition";
import { panes } from "./hive";
import { go, paneAddress, route } from "./route";
import { complain } from "./toasts";

const allowed = () => "Notification" in window && Notification.permission === "granted";

export const notifies = signal(allowed() && localStorage.getItem("notifications") !== "off");

export async function setNotifies(wanted: boolean): Promise<void> {
  if (wanted && "Notification" in window) await Notification.requestPermission();
  if (wanted && !allowed()) complain("The browser does not allow this page to show notifications.");
  localStorage.setItem("notifications", wanted ? "on" : "off");
  notifies.value = wanted && allowed();
}

export const hasFocus = signal(document.hasFocus());
for (const change of ["focus", "blur"])
  addEventListener(change, () => (hasFocus.value = document.hasFocus()));

function isWatched(pane: string): boolean {
  return hasFocus.value && route.value.page === "pane" && route.value.pane === pane;
}

export function watchAttention(): void {
  listen(({ event, data }) => {
    if (event !== "notification" || !notifies.value || isWatched(data.pane)) return;
    const { pane, title, body } = data;
    // The tag makes one notification of those that several tabs show.
    new Notification(title, { body, tag: `hive-${pane}`, icon: "/icon.svg" }).addEventListener(
      "click",
      () => {
        focus();
        go(paneAddress(pane));
      },
    );
  });

  effect(() => {
    const waiting = panes.value?.filter(needsPerson) ?? [];
    document.title = waiting.length ? `(${waiting.length}) hive` : "hive";
    const seen = waiting.find((pane) => pane.status === "done" && isWatched(pane.pane));
    // If this fails, the pane only stays marked.
    if (seen && link.value === "up") call("pane.seen", { pane: seen.pane }).catch(() => {});
  });
}
