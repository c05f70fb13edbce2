// Telling the person who waits: the tab's title and the browser's notifications.
import { computed, effect, signal } from "@preact/signals";
import { call, greeting, link, listen, mayAct } from "../uhp/link";
import { notificationTag, paneAddress } from "./addresses";
import { needsPerson, panes } from "./hive";
import { closeNotification, hasPush, registerWorker, subscribe, unsubscribe } from "./push";
import { go, route } from "./route";
import { attempt, complain, describe } from "./toasts";

const allowed = () => "Notification" in window && Notification.permission === "granted";

export const notifies = signal(allowed() && localStorage.getItem("notifications") !== "off");

export async function setNotifies(wanted: boolean): Promise<void> {
  if (wanted && "Notification" in window) await Notification.requestPermission();
  if (wanted && !allowed())
    complain("The browser does not let this page notify. On an iPhone, add it to the Home Screen first.");
  localStorage.setItem("notifications", wanted ? "on" : "off");
  notifies.value = wanted && allowed();
  if (!notifies.value) return void (await attempt(unsubscribe()));
  await subscribe().catch((error) =>
    complain(`You are notified only while the page is open. ${describe(error)}`),
  );
}

export const hasFocus = signal(document.hasFocus());
for (const change of ["focus", "blur"])
  addEventListener(change, () => (hasFocus.value = document.hasFocus()));

const watched = computed(() =>
  hasFocus.value && route.value.page === "pane" ? route.value.pane : undefined,
);

export function watchAttention(): void {
  registerWorker();
  // The server may have lost the subscription, and the browser may have renewed it.
  effect(() => void (greeting.value && notifies.peek() && subscribe().catch(() => (hasPush.value = false))));

  listen(({ event, data }) => {
    if (event !== "notification" || !notifies.value || hasPush.value || watched.value === data.pane) return;
    const { pane, title, body } = data;
    const shown = new Notification(title, { body, tag: notificationTag(pane), icon: "/icon.svg" });
    shown.addEventListener("click", () => {
      focus();
      go(paneAddress(pane));
    });
  });

  effect(() => {
    const waiting = panes.value?.filter(needsPerson) ?? [];
    document.title = waiting.length ? `(${waiting.length}) hive` : "hive";
    const seen = waiting.find(({ pane }) => pane === watched.value);
    if (seen) void closeNotification(seen.pane);
    // If this fails, the pane only stays marked.
    if (seen?.status === "done" && link.value === "up" && mayAct.value)
      call("pane.seen", { pane: seen.pane }).catch(() => {});
  });
}
