// A phone that reaches hive through a real Caddy.
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { expect } from "@playwright/test";
import { Chat, type Hive, test } from "./hive";
import { Network, freePort, listen, startCaddy } from "./servers";

test.use({ viewport: { width: 390, height: 760 }, hasTouch: true, ignoreHTTPSErrors: true });

/** Gives the network between the phone and the proxy, and the arguments of `hive web`. */
async function serveBehindCaddy(hive: Hive): Promise<[Network, string[]]> {
  const [port, proxy] = [await freePort(), await freePort()];
  const network = await Network.to(proxy);
  hive.atEnd(() => network.close());
  const flags = ["--port", `${port}`, "--origin", `https://localhost:${network.port}`];
  await hive.serve(...flags);
  await startCaddy(hive, proxy, `reverse_proxy 127.0.0.1:${port}`);
  return [network, flags];
}

test("a paired phone answers, types, outlives a restart, and is cut off when revoked", async ({
  page,
  hive,
}) => {
  const [, flags] = await serveBehindCaddy(hive);
  const [pane, chat, invitation] = [hive.agent("one"), new Chat(page), hive.invitation("--name", "pixel")];
  // An installed app has storage of its own, and no address bar.
  expect((await page.goto(new URL(invitation).origin))?.status()).toBe(401);
  await page.getByLabel("Pairing address").fill(invitation);
  await chat.press("Pair");
  hive.run("ctl", "send", "one", "run: touch made");
  await chat.press("Allow");
  await expect.poll(() => existsSync(hive.path("project/made"))).toBe(true);
  expect(JSON.stringify(hive.run("call", "approval.log"))).toContain("device pixel");

  await hive.serve(...flags);
  await chat.open(pane);
  await expect(chat.log.locator(".assistant").getByRole("button", { name: "Copy" })).toBeVisible();
  await chat.press("Show the terminal");
  await expect(page.locator(".xterm-rows")).toContainText("touch made");
  hive.run("web", "revoke", "pixel");
  await expect(page.getByText("not signed in any more")).toBeVisible();
  expect((await page.goto(invitation))?.status()).toBe(401);
});

test("a connection that dies without a word is noticed, and comes back", async ({ page, hive }) => {
  const [network] = await serveBehindCaddy(hive);
  const [pane, chat] = [hive.agent("one"), new Chat(page)];
  await page.goto(hive.invitation());
  await chat.open(pane);
  await expect(chat.box).toBeVisible();
  network.fail();
  hive.run("ctl", "send", "one", "ask: Still there?");
  await expect(page.getByText("The connection to hive is lost")).toBeVisible();
  network.mend();
  await expect(page.getByRole("group", { name: "Question" })).toContainText("Still there?");
});

test("a device that only watches sees chats, cards and screens, and no control", async ({ page, hive }) => {
  const pane = hive.agent("one");
  await page.goto(hive.invitation("--watch-only"));
  await expect(page.getByText("Watching only")).toBeVisible();
  const chat = new Chat(page);
  await chat.open(pane);
  await chat.press("Show the terminal");
  await expect(page.locator(".screen-text")).toContainText("acme");
  hive.run("ctl", "send", "one", "run: touch made");
  await expect(page.locator(".screen-text")).toContainText("touch made");
  await chat.press("Show the chat");
  const card = page.getByRole("group", { name: "Permission" });
  await expect(card).toContainText("touch made");
  await expect(card.getByRole("button").or(chat.box).or(page.getByRole("alert"))).toHaveCount(0);
  await page.goto(new URL("/#/settings", page.url()).href);
  await expect(page.getByRole("heading", { level: 2 }).last()).toHaveText("This browser");
  await expect(page.getByRole("region", { name: /^(Agents|Catalogs)$/ })).toHaveCount(0);
});

test("the printed address opens from a link on another site", async ({ hive, browser }) => {
  const server = createServer((_, response) => response.end(`<html><a href="${hive.url}">hive</a>`));
  hive.atEnd(() => server.close());
  const page = await browser.newPage();
  await page.goto(`http://localhost:${await listen(server)}`);
  await page.getByRole("link").click();
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
  await page.close();
});
