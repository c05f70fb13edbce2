import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { plain } from "../src/text/plain";
import { WORKSPACE, test } from "./hive";

test("without the secret the page is refused", async ({ page, hive, browser }) => {
  expect(page.url()).not.toMatch(/secret|key/);
  expect(await page.evaluate(() => document.cookie)).toBe("");
  const stranger = await browser.newPage();
  for (const path of ["/", "/?secret=wrong", "/page.js"]) {
    expect((await stranger.goto(new URL(path, hive.url).href))?.status()).toBe(401);
  }
  await stranger.close();
});

test("a link with a wrong key signs nobody out", async ({ page, hive, context }) => {
  const key = await page.evaluate(() => localStorage.getItem("key"));
  const other = await context.newPage();
  await other.goto(new URL("/#key=junk", hive.url).href);
  await expect(other).toHaveURL(new URL("/", hive.url).href);
  await expect.poll(() => other.evaluate(() => localStorage.getItem("key"))).toBe(key);
});

test("a page of another origin is refused, though it has the cookie and the key", async ({
  page,
  hive,
  context,
}) => {
  const key = await page.evaluate(() => localStorage.getItem("key"));
  const { host } = new URL(hive.url);
  const opens = (address: string) =>
    new Promise((resolve) => {
      const socket = new WebSocket(address);
      for (const outcome of ["open", "error"]) socket.addEventListener(outcome, () => resolve(outcome));
    });
  const socket = `ws://${host}/api/socket?key=${key}`;
  expect(await page.evaluate(opens, socket)).toBe("open");

  const server = createServer((_, response) => response.end("another port")).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    const other = await context.newPage();
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await other.goto(origin);
    expect(await other.evaluate(opens, socket)).toBe("error");
    const upload = await context.request.post(`http://${host}/api/pictures?key=${key}`, {
      headers: { origin },
    });
    expect(upload.status()).toBe(403);
  } finally {
    server.close();
  }
});

test("hidden characters are marked by the same rule as in the terminal", () => {
  const cases: string[][] = JSON.parse(readFileSync(`${WORKSPACE}/fixtures/text/hidden.json`, "utf8"));
  for (const [name, given = "", shown] of cases) expect(plain(given), name).toBe(shown);
});

test("an override cannot reorder a command or a reply", async ({ page, chat }) => {
  await chat.send("say: a\u202eb 👩\u200d💻");
  await expect(chat.reply("a\ufffdb 👩\u200d💻")).toBeVisible();
  await chat.send("run: echo \u202etxt.sh");
  await expect(page.getByRole("group", { name: "Permission" })).toContainText("echo \ufffdtxt.sh");
  expect(await page.locator("body").textContent()).not.toContain("\u202e");
});
