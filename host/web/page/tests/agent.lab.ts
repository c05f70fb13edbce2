// A real agent, which host/cli/tests/it/lab/web.rs has set up, driven from the page through a permission card.
import { readFileSync } from "node:fs";
import { type Locator, expect, test } from "@playwright/test";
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
  await turnEnds(chat, card);

  await chat.send("run: touch allowed.txt");
  await expect(card).toContainText("touch allowed.txt");
  await page.screenshot({ path: `${PAGE_SHOTS}/${PAGE_MODE}-desktop.png` });
  await page.setViewportSize({ width: 390, height: 760 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.screenshot({ path: `${PAGE_SHOTS}/${PAGE_MODE}-phone.png` });
  await chat.press("Allow");
  await turnEnds(chat, card);
  await page.setViewportSize({ width: 1280, height: 720 });
  await (PAGE_MODE === "acp" ? movesBothWays(chat) : usesTheAgentsOwnFeatures(chat));
  await expect(page.getByRole("alert")).toHaveCount(0);
});

async function turnEnds(chat: Chat, card: Locator): Promise<void> {
  await expect(card).toHaveCount(0);
  await expect(chat.page.locator(".toolbar .status")).toHaveText("idle");
}

async function movesBothWays(chat: Chat): Promise<void> {
  for (const [there, back] of [
    ["terminal", "ACP"],
    ["ACP", "terminal"],
  ]) {
    await expect(chat.page.locator(".toolbar .status")).toHaveText("idle");
    await chat.press(`Move to ${there}`);
    await expect(chat.page.getByRole("button", { name: `Move to ${back}` })).toBeEnabled();
    await chat.send(`say: moved to ${there}`);
    await expect(chat.reply(`moved to ${there}`)).toBeVisible();
    await expect(chat.reply("ready")).toBeAttached();
    await expect(chat.log.locator(".user").filter({ hasText: /^[<[]/ })).toHaveCount(0);
  }
}

async function usesTheAgentsOwnFeatures(chat: Chat): Promise<void> {
  const { page } = chat;
  const idle = () => expect(page.locator(".toolbar .status")).toHaveText("idle");
  await chat.send("ask: Which one?");
  const card = page.getByRole("group", { name: "Question" });
  await card.getByRole("button").first().click();
  await turnEnds(chat, card);

  await chat.send("delegate: say: from below");
  await chat.log.locator(".subagent > details > summary").click();
  await expect(chat.log.locator(".subagent .assistant")).toContainText("from below");
  await idle();
  await page.screenshot({ path: `${PAGE_SHOTS}/sub-agent.png` });

  await chat.log.getByRole("button", { name: "Edit this message" }).first().click();
  await page.getByLabel("Edited prompt").fill("say: edited");
  await page.keyboard.press("Enter");
  await expect(page.locator(".xterm-rows")).toContainText("Rewind");
  await page.screenshot({ path: `${PAGE_SHOTS}/rewind.png` });
  await page.keyboard.press("Escape");
  await expect(page.locator(".xterm-rows")).not.toContainText("Rewind");
  await page.keyboard.press("Control+`");
  await expect(chat.box).toHaveValue("say: edited");

  await idle();
  await page.getByRole("combobox", { name: "Model" }).selectOption("haiku");
  await expect(chat.log).toContainText(/Haiku.*for this session only/);
  await expect(page.getByRole("combobox", { name: "Model" }).locator("option:checked")).toContainText(
    "Haiku",
  );
  expect(readFileSync(`${process.env.HOME}/.claude/settings.json`, "utf8")).not.toContain("haiku");
}
