import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { test } from "./hive";

test("without the secret the page is refused", async ({ page, hive, browser }) => {
  expect(page.url()).not.toMatch(/secret|key/);
  expect(await page.evaluate(() => document.cookie)).toBe("");
  const stranger = await browser.newPage();
  for (const path of ["/", "/?secret=wrong", "/page.js"]) {
    expect((await stranger.goto(new URL(path, hive.url).href))?.status()).toBe(401);
  }
  await stranger.close();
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
