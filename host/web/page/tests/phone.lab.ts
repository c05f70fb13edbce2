// A real agent, driven from a paired phone at 390 px: started, answered, reviewed and landed, through a dropped
// connection. host/cli/tests/it/lab/web.rs has set it up.
import { existsSync, writeFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { Chat } from "./hive";
import { Network } from "./servers";

const { PAGE_URL = "", PAGE_AGENT = "", PAGE_FOLDER = "", PAGE_SHOTS = "" } = process.env;

test.use({ viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });

test("work goes from a phone to the main branch", async ({ page }) => {
  const [chat, address] = [new Chat(page), new URL(PAGE_URL)];
  const network = await Network.to(Number(address.port));
  address.port = `${network.port}`;
  const look = async (name: string) => {
    await page.screenshot({ path: `${PAGE_SHOTS}/${PAGE_AGENT}-${name}.png` });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  };
  const send = async (text: string) => {
    await chat.box.fill(text);
    await chat.press("Send");
  };
  const idle = () => expect(page.locator(".toolbar .status")).toHaveText("idle");
  await page.goto(address.href);
  await chat.press("New agent");
  await page.getByRole("radio", { name: PAGE_AGENT }).check();
  await page.getByLabel("Folder").fill(PAGE_FOLDER);
  await chat.press("Start");
  await send("run: echo by phone | tee notes.txt");
  const card = page.getByRole("group", { name: "Permission" });
  await expect(card).toContainText("notes.txt");
  await look("card");

  network.fail();
  await chat.press("Allow");
  await expect(page.getByText("The connection to hive is lost")).toBeVisible();
  await send("say: sent in the dark");
  await look("lost");
  network.mend();
  await expect(page.getByRole("list", { name: "Queue" })).toContainText("sent in the dark");
  await chat.press("Allow");
  await expect(chat.reply("sent in the dark")).toHaveCount(1);
  await chat.log.locator(".tool summary").first().click();
  await expect(chat.log.locator(".tool pre").first()).not.toContainText('"output"');
  await idle();

  await send("/nosuch");
  await expect(chat.log).toContainText(/(Unknown|Unrecognized) command/);
  // Codex asks here by a tool that does not wait for the answer, and that has no card.
  if (PAGE_AGENT !== "Codex") {
    await send("ask: Which way?");
    await page.getByRole("group", { name: "Question" }).getByRole("button", { name: "Second" }).click();
  }
  await idle();
  await look("chat");

  await page.getByRole("link", { name: /changes/i }).click();
  await expect(page.locator(".hunks")).toContainText("by phone");
  await look("changes");
  await chat.press("Land");
  await page.getByLabel("Gate").fill("touch ~/gating; until [ -e ~/dropped ]; do sleep 0.1; done");
  await chat.press("Land it");
  await expect.poll(() => existsSync(`${process.env.HOME}/gating`)).toBe(true);
  network.fail();
  writeFileSync(`${process.env.HOME}/dropped`, "");
  network.mend();
  await expect(page.getByRole("dialog")).toContainText("is on main");
  await look("landed");
  network.close();
});
