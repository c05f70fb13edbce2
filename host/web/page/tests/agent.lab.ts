// A real agent, which host/cli/tests/it/lab/web.rs has set up, driven from the page through a permission card.
import { expect, test } from "@playwright/test";
import { Chat } from "./hive";

const { PAGE_URL = "", PAGE_AGENT = "", PAGE_MODE = "", PAGE_SHOTS = "" } = process.env;

test("a real agent is driven from the chat", async ({ page }) => {
  const chat = new Chat(page);
  await page.goto(PAGE_URL);
  await page.getByRole("button", { name: "New agent" }).click();
  await page.getByRole("radio", { name: PAGE_AGENT }).check();
  if (PAGE_MODE === "acp") await page.getByLabel("Run over ACP").check();
  await chat.press("Start");

  await chat.send("say: I am **ready**.");
  await expect(chat.reply("ready").locator("strong")).toHaveText("ready");
  const card = page.getByRole("group", { name: "Permission" });
  await chat.send("write: notes.txt");
  await expect(card).toContainText("notes.txt");
  await chat.press("Allow");
  await expect(chat.log.locator(".diff")).toContainText("notes.txt");
  await expect(chat.log.locator(".assistant")).toHaveCount(2);

  await chat.send("run: touch allowed.txt");
  await expect(card).toContainText("touch allowed.txt");
  await page.screenshot({ path: `${PAGE_SHOTS}/${PAGE_MODE}-desktop.png` });
  await page.setViewportSize({ width: 390, height: 760 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.screenshot({ path: `${PAGE_SHOTS}/${PAGE_MODE}-phone.png` });
  await chat.press("Allow");
  await expect(chat.log.locator(".assistant")).toHaveCount(3);
  await expect(page.getByRole("alert")).toHaveCount(0);
});
