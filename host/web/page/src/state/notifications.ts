// Showing and closing notifications, for the page and its service worker alike.

/**
 * One at a time and in order. Otherwise a withdrawal overtakes a request whose icon is still loading, and
 * Chromium forgets a notification that is on its way to the screen whenever anyone lists them.
 */
export function inTurn(change: () => Promise<void>): Promise<void> {
  return navigator.locks.request("notifications", change);
}

export async function closeTagged(registration: ServiceWorkerRegistration, tag: string): Promise<void> {
  for (const shown of await registration.getNotifications({ tag })) shown.close();
}
