import { existsSync } from "node:fs";
import { expect } from "@playwright/test";
import { test } from "./hive";

test("a prompt gets its reply, drawn as Markdown", async ({ chat, hive }) => {
  await chat.send("say: **bold**, `a < b` and [a link](https://example.com/page)");
  await expect(chat.log.locator(".user")).toContainText("say: **bold**");
  await expect(chat.reply("bold").locator("strong")).toHaveText("bold");
  await expect(chat.reply("bold").locator("code")).toHaveText("a < b");
  await expect(chat.log.getByRole("link", { name: "a link" })).toHaveAttribute("rel", "noopener noreferrer");
  await expect(chat.box).toHaveValue("");
  hive.run("ctl", "send", "one", "say: from the command line");
  await expect(chat.reply("from the command line")).toBeVisible();
});

test("markup in a reply stays text, and no picture loads", async ({ chat, page }) => {
  const markup = `<img src=x onerror="document.title='run'"><script>document.title='run'</script><b>plain</b>`;
  await chat.send(`say: ${markup} ![remote](https://example.com/a.png) [click](javascript:alert(1))`);
  await expect(chat.reply("plain")).toContainText(`${markup} [picture: remote] click`);
  await expect(chat.log.locator("img, script, b, a:not([href^='https://'])")).toHaveCount(0);
  await expect(page).not.toHaveTitle("run");
});

test("prompts queue behind a turn, and can be edited and removed", async ({ chat, page }) => {
  await chat.send("hang:");
  await expect(chat.log).toContainText("Working");
  for (const words of ["first", "second", "third"]) await chat.send(`say: ${words}`);
  const queued = page.getByRole("list", { name: "Queue" }).getByRole("listitem");
  await expect(queued).toHaveText([/first/, /second/, /third/]);
  await queued.nth(1).getByRole("button", { name: "Remove" }).click();
  await queued.first().getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Edited prompt").fill("say: changed");
  await page.keyboard.press("Enter");
  await expect(queued).toHaveText([/changed/, /third/]);
  await chat.press("Stop");
  await expect(queued).toHaveText([/Held.*changed/, /Held.*third/]);
  await chat.press("Resume queue");
  await expect(chat.log.locator(".assistant")).toHaveText(["changed", "third"]);
  await expect(queued).toHaveCount(0);
});

test("a stopped or failed turn can be continued", async ({ chat }) => {
  await chat.send("hang:");
  await expect(chat.log).toContainText("Working");
  await chat.box.press("Escape");
  await expect(chat.log).toContainText("The turn was stopped");
  await chat.press("Continue");
  await expect(chat.reply("I only stand in")).toHaveCount(1);
  await chat.send("fail:");
  await expect(chat.log).toContainText("The turn failed");
  await chat.press("Continue");
  await expect(chat.reply("I only stand in")).toHaveCount(2);
});

test("cards allow, deny and answer", async ({ chat, page, hive }) => {
  const permission = page.getByRole("group", { name: "Permission" });
  await chat.send("run: touch allowed; echo made-$((6 * 7))");
  await expect(permission).toContainText("touch allowed");
  await chat.press("Allow");
  await expect(chat.log.locator(".assistant")).toHaveCount(1);
  await chat.log.locator(".tool summary").click();
  await expect(chat.log.locator(".tool pre")).toContainText("made-42");
  expect(existsSync(hive.path("project/allowed"))).toBe(true);

  await chat.send("run: touch denied");
  await expect(permission).toContainText("touch denied");
  await chat.press("Deny");
  await expect(permission).toHaveCount(0);

  await chat.send("ask: Shall we?");
  const question = page.getByRole("group", { name: "Question" });
  await expect(question).toContainText("Shall we?");
  await question.getByRole("button", { name: "Yes" }).click();
  await expect(question).toHaveCount(0);
  await expect(chat.log.locator(".assistant").last()).toContainText(/yes/i);
  expect(existsSync(hive.path("project/denied"))).toBe(false);
});

test("a key and a button flip between the chat and the live terminal", async ({ chat, page }) => {
  await chat.send("say: from the chat");
  await expect(chat.reply("from the chat")).toBeVisible();
  await chat.box.fill("kept meanwhile");
  await page.keyboard.press("Control+`");
  const screen = page.locator(".xterm-rows");
  await expect(screen).toContainText("from the chat");
  await expect(screen).toHaveCSS("font-family", /monospace/);
  await page.keyboard.type("say: from the terminal");
  await expect(screen).toContainText("say: from the terminal");
  await page.keyboard.press("Enter");
  await chat.press("Show the chat");
  await expect(chat.reply("from the terminal")).toBeVisible();
  await expect(chat.box).toHaveValue("kept meanwhile");
});

test("the terminal draws true colour under the policy, and follows the window", async ({ page, hive }) => {
  const script = String.raw`printf '\033[38;2;200;0;0mred\033[0m\n'; while read -r _; do stty size; done`;
  hive.run("ctl", "run", "--name", "colours", "--", "sh", "-c", script);
  await page.getByRole("main").getByRole("link", { name: "colours" }).click();
  const screen = page.locator(".xterm-rows");
  await expect(screen.getByText("red")).toHaveCSS("color", "rgb(200, 0, 0)");
  await page.setViewportSize({ width: 400, height: 400 });
  await expect(async () => {
    await page.keyboard.press("Enter");
    expect(await screen.innerText()).toMatch(/^\d\d [34]\d$/m);
  }).toPass();
});

test("an agent that is typed into a shell stays in the terminal, and gains a chat", async ({
  page,
  hive,
}) => {
  hive.run("ctl", "run", "--name", "shell", "--", "sh");
  await page.getByRole("main").getByRole("link", { name: "shell" }).click();
  await expect(page.locator(".xterm-helper-textarea")).toBeFocused();
  await page.keyboard.type("acme\n");
  await expect(page.getByRole("button", { name: "Show the chat" })).toBeVisible();
  await expect(page.locator(".xterm-rows")).toContainText("acme · ready");
});

test("the chat follows the answer only from its foot", async ({ chat, page, hive }) => {
  await chat.send(`say: ${"many words ".repeat(500)}`);
  await chat.send("say: the foot");
  await expect(chat.reply("the foot")).toBeInViewport();
  await chat.log.evaluate((log) => log.scrollTo(0, 0));
  await expect(page.getByLabel("Go to the latest message")).toBeVisible();
  hive.run("ctl", "send", "one", "say: meanwhile");
  await expect(chat.reply("meanwhile")).toBeAttached();
  expect(await chat.log.evaluate((log) => log.scrollTop)).toBe(0);
  await chat.press("Go to the latest message");
  await expect(chat.reply("meanwhile")).toBeInViewport();
});

test("a prompt is queued behind a card, and Continue goes once and before the queue", async ({
  chat,
  page,
}) => {
  const queued = page.getByRole("list", { name: "Queue" }).getByRole("listitem");
  await chat.send("run: true");
  await expect(page.getByRole("group", { name: "Permission" })).toBeVisible();
  await chat.send("hang:");
  await chat.send("say: last");
  await expect(queued).toHaveText([/hang:/, /last/]);
  await chat.press("Allow");
  await expect(chat.log.locator(".user").last()).toContainText("hang:");
  await chat.press("Stop");
  const twice = (button: HTMLElement) => [button, button].forEach((same) => same.click());
  await page.getByRole("button", { name: "Continue" }).evaluate(twice);
  await expect(chat.reply("last")).toBeVisible();
  await expect(chat.log.locator(".user")).toHaveText(["run: true", "hang:", "Continue.", "say: last"]);
});
