import { existsSync, readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { Chat, WORKSPACE, manifest, test } from "./hive";

test("the card says what Always covers, and a standing answer is withdrawn", async ({ page, chat, hive }) => {
  const card = page.getByRole("group", { name: "Permission" });
  await chat.send("run: touch a");
  await expect(card).toContainText("Always covers only this command");
  await card.getByRole("combobox").selectOption({ label: "commands that start with touch" });
  await chat.press("Always");
  await page.getByText("Standing answers (1)").click();
  await chat.send("run: touch b");
  await expect.poll(() => existsSync(hive.path("project/b"))).toBe(true);
  await expect(page.getByRole("list", { name: "Standing answers" })).toContainText("start with touch");
  await chat.press("Withdraw");
  await expect(page.getByText("Standing answers")).toHaveCount(0);
  await chat.send("run: touch c");
  await expect(card).toContainText("touch c");
});

test("a request that is cut is allowed only in the terminal", async ({ page, hive }) => {
  // Without its provider, only the screen tells what the stand-in asks.
  const rules = /\ndetect:.*/s.exec(readFileSync(`${WORKSPACE}/plugins/acme/agent.yaml`, "utf8"))?.[0];
  hive.write("plain/agent.yaml", manifest("acme", "Acme", rules));
  hive.run("agents", "install", hive.path("plain"));
  hive.run("ctl", "send", hive.agent("one"), `run: echo ${"long ".repeat(1200)}`);
  const card = page.getByRole("group", { name: "Permission" });
  await expect(card).toContainText("This request is cut");
  await expect(card.getByRole("button")).toHaveText(["Deny"]);
  await card.getByRole("link", { name: "Answer in the terminal" }).click();
  await expect(page.locator(".xterm")).toBeVisible();
});

test("an agent whose status is unknown is listed as such, and gets no prompt", async ({ page, hive }) => {
  hive.write("wren/agent.yaml", manifest("wren", "Wren", "detect: {default: unknown, rules: []}"));
  hive.run("agents", "install", hive.path("wren"));
  hive.script("wren", "echo up; cat > typed");
  const { tileId } = hive.run<{ tileId: string }>("ctl", "spawn", "--agent", "wren");
  await expect(page.getByRole("region", { name: "Status unknown" }).getByRole("link")).toHaveText(/unknown/);
  const chat = new Chat(page);
  await chat.open(tileId);
  await expect(page.getByText("hive cannot tell what this agent is doing")).toBeVisible();
  await chat.send("hello");
  await expect(page.getByRole("alert")).toContainText("unknown");
  await expect(chat.box).toHaveValue("hello");
});

test("a move that would drop a restriction is refused with its reason", async ({ page, hive }) => {
  hive.write(
    "wren/agent.yaml",
    manifest("wren", "Wren", "commands: {acp: {args: [--acp]}}\ndetect: {default: idle, rules: []}"),
  );
  hive.run("agents", "install", hive.path("wren"));
  hive.script("wren", "echo up; cat");
  const { tileId } = hive.run<{ tileId: string }>("ctl", "spawn", "--agent", "wren", "--", "--no-writes");
  hive.run("ctl", "wait", tileId, "--until", "idle");
  const chat = new Chat(page);
  await chat.open(tileId);
  await chat.press("Move to ACP");
  await expect(page.getByRole("alert")).toContainText("--no-writes");
});
