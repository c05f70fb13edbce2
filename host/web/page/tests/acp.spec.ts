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

test("an adapter's reasoning folds, its edits are true diffs, and a denied one is not green", async ({
  page,
  hive,
}) => {
  hive.script("wren", "exit 1");
  hive.script("w-acp", `exec ${process.execPath} ${import.meta.dirname}/adapter.mjs`);
  installWren(hive, "{acpAdapter: {npm: '@w/acp', version: 1.2.3, bin: w-acp}}");
  const chat = new Chat(page);
  const diff = (name: string) => chat.log.locator(".diff", { hasText: name });
  await start(chat, "Wren", "edit /a.txt");
  await expect(diff("a.txt")).toContainText("proposed");
  await chat.log.getByText("Thinking").click();
  await expect(chat.log.locator(".reasoning .markdown strong")).toHaveText("edit");
  await chat.press("Allow");
  await expect(diff("a.txt").locator("figcaption")).toContainText("+2−1");
  await expect(diff("a.txt").locator(".added, .removed")).toHaveText(["- old", "+ new", "+ more"]);

  await chat.send("write /b.txt");
  await chat.press("Allow");
  await expect(diff("b.txt").locator("figcaption")).toHaveText("/b.txtwritten whole");
  await chat.send("edit /c.txt");
  await chat.press("Deny");
  await expect(diff("c.txt")).toContainText("not applied: denied");
  await expect(chat.log.locator(".added")).toHaveCount(2);
});

test("the conversation shows while the agent is still moving to ACP", async ({ page, hive }) => {
  hive.script("slow", 'case "$*" in *--acp*) until [ -e ~/go ]; do sleep 0.1; done;; esac; exec acme "$@"');
  hive.run("config", "set", "profiles.slow", JSON.stringify({ agent: "acme", command: ["slow"] }));
  const chat = new Chat(page);
  await chat.open(
    hive.run<{ tileId: string }>("ctl", "spawn", "--profile", "slow", "--prompt", "say: before").tileId,
  );
  await expect(chat.reply("before")).toBeVisible();
  await expect(page.locator(".toolbar .status")).toHaveText("idle");
  await chat.press("Move to ACP");
  await expect(page.getByRole("button", { name: "Move to terminal" })).toBeEnabled();
  await page.reload();
  await expect(chat.reply("before")).toBeVisible();
  hive.write("go", "");
  await chat.send("say: after");
  await expect(chat.log.locator(".assistant")).toHaveText(["before", "after"]);
});
