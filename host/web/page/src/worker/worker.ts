// The service worker. It shows push messages while the page is closed, and caches nothing.
import { notificationTag, paneAddress } from "../state/addresses";
import { closeTagged, inTurn } from "../state/notifications";
import type { PushMessage } from "../uhp/types";

declare const self: ServiceWorkerGlobalScope;

async function take(message: PushMessage): Promise<void> {
  const tag = notificationTag(message.pane);
  if (message.type === "withdrawn") {
    // Browsers end a subscription whose messages show nothing, so this one replaces the request for an instant.
    await self.registration.showNotification("Answered", { tag, silent: true });
    return closeTagged(self.registration, tag);
  }
  const data = paneAddress(message.pane, message.type === "blocked" ? "chat" : undefined);
  const options = { tag, data, body: message.body, icon: "/icon.png", renotify: true };
  await self.registration.showNotification(message.title, options);
}

async function open(address: string): Promise<void> {
  const windows = await self.clients.matchAll({ type: "window" });
  const page = windows.find(({ url }) => new URL(url).pathname === "/");
  if (!page) return void (await self.clients.openWindow(`/${address}`));
  await Promise.all([page.focus(), page.navigate(`/${address}`)]);
}

self.addEventListener("install", () => void self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("push", (event) => {
  const message = event.data?.json();
  if (message) event.waitUntil(inTurn(() => take(message)));
});
self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data ?? ""));
});
