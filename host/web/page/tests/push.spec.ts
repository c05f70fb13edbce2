import { type Page, type Worker, expect } from "@playwright/test";
import { type Hive, test } from "./hive";
import { type Mailbox, PushService } from "./push-service";

interface Listed {
  data: { id: string; push: boolean }[];
}

const allow = (hive: Hive, { origin }: PushService) =>
  hive.write("hive/config/settings.toml", `version = 1\npush-endpoints = ["${origin}"]\n`);

/** Pairs a device as its browser would, and gives the answer to its subscription. */
async function subscribe(hive: Hive, subscription: unknown): Promise<Response> {
  const { headers, url } = await fetch(hive.invitation(), { redirect: "manual" });
  const { origin } = new URL(url);
  const cookie = headers.get("set-cookie")?.split(";")[0] ?? "";
  return fetch(`${origin}/api/push?${headers.get("location")?.slice(2)}`, {
    method: "POST",
    headers: { origin, cookie, "content-type": "application/json" },
    body: JSON.stringify(subscription),
  });
}

/** The browser's own `subscribe` would go to its maker's push service. */
function lendSubscription(page: Page, { subscription }: Mailbox) {
  return page.context().addInitScript((lent) => {
    PushManager.prototype.subscribe = async (options) => {
      localStorage.setItem("push key", String(options?.applicationServerKey));
      return lent as unknown as PushSubscription;
    };
  }, subscription);
}

/** Hands the worker these messages at once, and gives the titles that show when it has finished with all. */
function deliver(worker: Worker, ...messages: unknown[]) {
  return worker.evaluate(`(async () => {
    const handle = (message) => new Promise((waitUntil) =>
      dispatchEvent(Object.assign(new PushEvent("push", { data: JSON.stringify(message) }), { waitUntil })));
    await Promise.all(${JSON.stringify(messages)}.map(handle));
    return (await registration.getNotifications()).map((it) => it.title).sort();
  })()`);
}

test("with the page closed, a request is shown, opened by a tap, and withdrawn", async ({
  page,
  hive,
  context,
}) => {
  const service = await PushService.start(hive);
  const mailbox = service.mailbox();
  allow(hive, service);
  const pane = hive.agent("one");
  await lendSubscription(page, mailbox);
  await page.goto(hive.invitation());
  await expect(page.getByRole("button", { name: "Notify me" })).toBeVisible();
  await context.grantPermissions(["notifications"]);
  await page.getByRole("button", { name: "Notify me" }).click();
  await expect.poll(() => hive.run<Listed>("web", "devices").data[0]?.push).toBe(true);
  const key = await page.evaluate(() => localStorage.getItem("push key"));
  const tools = await context.newCDPSession(page);
  const { installabilityErrors } = await tools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  await page.goto("about:blank");

  hive.run("ctl", "send", "one", "run: touch made");
  await expect.poll(() => mailbox.summary()).toEqual(["blocked 201"]);
  const { message, headers, claims, key: signer } = mailbox.deliveries[0]!;
  expect(message).toEqual({
    type: "blocked",
    pane,
    title: "one needs you",
    body: expect.stringContaining("touch made"),
  });
  expect(headers).toMatchObject({ ttl: "86400", urgency: "high", "content-encoding": "aes128gcm" });
  expect([claims.aud, signer]).toEqual([service.origin, key]);
  expect(claims.exp * 1000 - Date.now()).toBeLessThan(86_400_000);

  const worker = context.serviceWorkers()[0]!;
  expect(await deliver(worker, message)).toEqual(["one needs you"]);
  // Only a real tap may open a window, so this one notes what it would open.
  const opened = await worker.evaluate(`new Promise(async (resolve) => {
    clients.openWindow = resolve;
    const [notification] = await registration.getNotifications();
    notification.close = () => {};
    dispatchEvent(new NotificationEvent("notificationclick", { notification }));
  })`);
  expect(opened).toBe(`/#/pane/${pane}/chat`);

  hive.run("ctl", "keys", "one", "Enter");
  await expect.poll(() => mailbox.summary()).toEqual(["blocked 201", "withdrawn 201", "ended 201"]);
  expect(mailbox.deliveries[1]?.headers.topic).toBe(headers.topic);
  expect(await deliver(worker, mailbox.deliveries[1]?.message)).toEqual([]);

  hive.run("ctl", "send", "one", "run: touch more");
  await page.goto(new URL(String(opened), hive.url).href);
  await expect(page.getByRole("group", { name: "Permission" })).toContainText("touch more");
});

test("messages that arrive together leave exactly the open requests", async ({ page, hive, context }) => {
  await context.grantPermissions(["notifications"]);
  await page.goto(hive.invitation());
  await page.evaluate("navigator.serviceWorker.ready");
  const panes = Array.from({ length: 10 }, (_, number) => number);
  const backlog = panes.flatMap((number) => [
    { type: "blocked", pane: `answered-${number}`, title: "stale", body: "" },
    { type: "withdrawn", pane: `answered-${number}` },
    { type: "blocked", pane: `open-${number}`, title: `open ${number}`, body: "" },
  ]);
  const shown = await deliver(context.serviceWorkers()[0]!, ...backlog);
  expect(shown).toEqual(panes.map((number) => `open ${number}`));
});

test("404 and 410 end a subscription, and 429 delays only its own", async ({ hive }) => {
  const service = await PushService.start(hive);
  allow(hive, service);
  hive.agent("one");
  const [well, missing, gone, busy, revoked] = Array.from({ length: 5 }, () => service.mailbox()) as [
    Mailbox,
    Mailbox,
    Mailbox,
    Mailbox,
    Mailbox,
  ];
  for (const { subscription } of [well, missing, gone, busy, revoked])
    expect((await subscribe(hive, subscription)).status).toBe(204);
  hive.run("web", "revoke", hive.run<Listed>("web", "devices").data[4]!.id);
  missing.answers.push([404]);
  gone.answers.push([410]);
  busy.answers.push([429, { "retry-after": "3" }], [503]);
  // Subscriptions and the key outlive the server.
  await hive.serve();

  hive.run("ctl", "send", "one", "fail:");
  await expect.poll(() => busy.summary()).toEqual(["ended 429", "ended 503", "ended 201"]);
  const [refused, again] = busy.deliveries;
  expect(again!.at - refused!.at).toBeGreaterThanOrEqual(3000);
  expect(well.deliveries[0]!.at).toBeLessThan(again!.at);
  expect(hive.run<Listed>("web", "devices").data.map(({ push }) => push)).toEqual([true, false, false, true]);

  hive.run("pane", "seen", "one");
  hive.run("ctl", "send", "one", "say: well");
  await expect
    .poll(() => well.deliveries.map(({ message }) => message))
    .toMatchObject([{ title: "one failed" }, { title: "one finished" }]);
  expect([missing, gone, revoked].map((it) => it.summary())).toEqual([["ended 404"], ["ended 410"], []]);
});

test("an endpoint that the settings do not name, or bad keys, are refused", async ({ hive }) => {
  const service = await PushService.start(hive);
  const { subscription } = service.mailbox();
  const refusal = await subscribe(hive, subscription);
  expect([refusal.status, await refusal.text()]).toEqual([400, expect.stringContaining("push-endpoints")]);
  allow(hive, service);
  expect((await subscribe(hive, { ...subscription, keys: { p256dh: "AAAA", auth: "AAAA" } })).status).toBe(
    400,
  );
  expect(service.connections).toBe(0);
});
