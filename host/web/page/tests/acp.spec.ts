import { existsSync } from "node:fs";
import { expect } from "@playwright/test";
import { Chat, type Hive, manifest, test } from "./hive";

function installWren(hive: Hive, commands: string): void {
  hive.write("project/wren/agent.yaml", manifest("wren", "Wren", `commands: ${commands}`));
  hive.run("agents", "install", "--yes", "wren");
}

async function start(chat: Chat, agent: string, prompt: string): Promise<void> {
  await chat.press("New agent");
  await chat.page.getByRole("radio", { name: agent }).check();
  await chat.page.getByLabel("First prompt").fill(prompt);
  await chat.page.getByLabel("Run over ACP").check();
  await chat.press("Start");
}

test("a tab has cards and a picker, and its session moves both ways", async ({ page }) => {
  const chat = new Chat(page);
  const idle = () => expect(page.locator(".toolbar .status")).toHaveText("idle");
  await start(chat, "Acme", "run: echo made");
  await chat.press("Allow");
  await expect(chat.reply("Done.")).toBeVisible();
  await idle();
  await page.getByRole("combobox", { name: "Model" }).selectOption("acme-mini");
  await expect(chat.log).toContainText("The model is acme-mini.");
  for (const [there, back] of [
    ["terminal", "ACP"],
    ["ACP", "terminal"],
  ]) {
    await idle();
    await chat.press(`Move to ${there}`);
    await expect(page.getByRole("button", { name: `Move to ${back}` })).toBeEnabled();
    await chat.send(`say: in ${there}`);
    await expect(chat.reply(`in ${there}`)).toBeVisible();
    await expect(chat.reply("Done.")).toHaveCount(1);
  }
});

test("an adapter is fetched only with consent, and declining keeps the form", async ({ page, hive }) => {
  hive.script("wren", "exit 1");
  hive.script("adapter", "exec acme --acp");
  hive.script("npm", "touch ~/fetched; mkdir -p node_modules/.bin; cp ~/bin/adapter node_modules/.bin/w-acp");
  installWren(hive, "{acpAdapter: {npm: '@w/acp', version: 1.2.3, bin: w-acp}}");
  const chat = new Chat(page);
  await start(chat, "Wren", "say: adapted");
  const consent = page.getByRole("dialog", { name: "Fetch the ACP adapter?" });
  await expect(consent).toContainText("@w/acp@1.2.3");
  await page.keyboard.press("Escape");
  await expect(consent).toHaveCount(0);
  await chat.press("Start");
  await expect(consent).toBeVisible();
  expect(existsSync(hive.path("fetched"))).toBe(false);
  await chat.press("Fetch and start");
  await expect(chat.reply("adapted")).toBeVisible();
});

test("a tab whose agent does not start shows why", async ({ page, hive }) => {
  hive.script("wren", "until [ -e ~/go ]; do sleep 0.1; done; echo sign in first >&2; exit 3");
  installWren(hive, "{acp: {args: [--acp]}}");
  const chat = new Chat(page);
  await start(chat, "Wren", "say: hi");
  await expect(chat.box).toBeVisible();
  hive.write("go", "");
  await chat.press("Show its output");
  await expect(page.locator(".xterm-rows")).toContainText("sign in first");

  // Outside ACP nothing reads its conversation, so there it opens in the terminal.
  hive.script("wren", "echo in its own interface; exec cat");
  hive.run("ctl", "spawn", "--agent", "wren", "--name", "plain");
  await page.getByRole("link", { name: "plain" }).click();
  await expect(page.locator(".xterm-rows")).toContainText("in its own interface");
});
