// Web Push, which reaches this browser while the page is closed.
import { signal } from "@preact/signals";
import { api, greeting } from "../uhp/link";
import { notificationTag } from "./addresses";
import { closeTagged, inTurn } from "./notifications";

declare const trustedTypes:
  | {
      createPolicy(
        name: string,
        rules: { createScriptURL(): string },
      ): { createScriptURL(of: string): string };
    }
  | undefined;

const WORKER = "/worker.js";

export const hasPush = signal(false);

export function registerWorker(): void {
  const policy = typeof trustedTypes === "undefined" ? undefined : trustedTypes;
  const script = policy?.createPolicy("worker", { createScriptURL: () => WORKER }).createScriptURL(WORKER);
  // A browser that refuses it still notifies while the page is open.
  navigator.serviceWorker?.register(script ?? WORKER).catch(() => {});
}

async function tell(method: "POST" | "DELETE", subscription: PushSubscription): Promise<void> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(api("push"), { method, headers, body: JSON.stringify(subscription) });
  if (!response.ok) throw new Error(await response.text());
}

export async function subscribe(): Promise<void> {
  if (!("PushManager" in window)) throw new Error("This browser has no Web Push.");
  const { pushManager } = await navigator.serviceWorker.ready;
  const ask = () =>
    pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: greeting.peek()?.push_key });
  const subscription = await ask().catch(async (error) => {
    // The browser holds one for a key that the server has lost.
    if (!(error instanceof DOMException && error.name === "InvalidStateError")) throw error;
    await (await pushManager.getSubscription())?.unsubscribe();
    return ask();
  });
  await tell("POST", subscription);
  hasPush.value = true;
}

export async function unsubscribe(): Promise<void> {
  hasPush.value = false;
  const registration = await navigator.serviceWorker?.getRegistration();
  const subscription = await registration?.pushManager?.getSubscription();
  if (subscription) await Promise.all([tell("DELETE", subscription), subscription.unsubscribe()]);
}

export async function closeNotification(pane: string): Promise<void> {
  const registration = await navigator.serviceWorker?.getRegistration();
  // Safari has notifications only for a page on the Home Screen.
  if (registration?.getNotifications) await inTurn(() => closeTagged(registration, notificationTag(pane)));
}
