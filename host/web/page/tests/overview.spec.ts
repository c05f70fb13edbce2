import { existsSync } from "node:fs";
import { expect } from "@playwright/test";
import { Chat, test } from "./hive";

test("an agent is started from the keyboard, closed and resumed", async ({ page, hive }) => {
  hive.run("call", "registry.configure", "agent=acme", "open_in=chat", "default=true");
  hive.write("other/file", "");
  const chat = new Chat(page);
  await page.keyboard.press("n");
  await page.getByLabel("Folder").fill("~/nowhere");
  await page.getByLabel("First prompt").fill("say: hello");
  await page.getByLabel("Folder").press("Enter");
  await expect(page.getByRole("alert")).toContainText("~/nowhere");
  await page.getByLabel("Folder").fill("~/other");
  await page.keyboard.press("Enter");
  await expect(chat.reply("hello")).toBeVisible();
  await expect(page.locator(".toolbar")).toContainText("~/other");

  await chat.press("Close this pane");
  await chat.press("Close pane");
  await expect(page.getByText("No agent is running.")).toBeVisible();
  await chat.press("Resume");
  await expect(chat.reply("hello")).toBeVisible();
});

test("an agent that needs a person comes first, notifies, and is answered from a phone", async ({
  page,
  hive,
}) => {
  await page.setViewportSize({ width: 360, height: 700 });
  await page.addInitScript(() => {
    class Recorded extends EventTarget {
      static permission = "granted";
      constructor(title: string, { body }: NotificationOptions) {
        super();
        sessionStorage.setItem("notified", `${title}: ${body}`);
      }
    }
    Object.assign(window, { Notification: Recorded });
  });
  await page.reload();
  hive.agent("calm");
  hive.agent("asker");
  const rows = page.getByRole("main").getByRole("link");
  await expect(rows).toHaveText([/calm.*idle/, /asker.*idle/]);
  await expect(rows.first().locator(".agent-icon path")).toHaveAttribute("d", /^M3 6h18/);
  hive.run("ctl", "send", "asker", `run: touch ${"long".repeat(40)} made`);
  await expect(rows).toHaveText([/asker.*blocked/s, /calm.*idle/]);
  await expect(page).toHaveTitle("(1) hive");
  await expect.poll(() => page.evaluate(() => sessionStorage.getItem("notified"))).toContain("asker");
  await expect(page.getByRole("button", { name: "Allow" })).toBeInViewport({ ratio: 1 });
  expect(await page.locator(".sheet").evaluate((sheet) => sheet.scrollWidth)).toBe(360);
  await page.getByRole("button", { name: "Allow" }).click();
  await expect(rows.first()).toContainText("done");
  expect(existsSync(hive.path("project/made"))).toBe(true);
  await page.keyboard.press("j");
  await expect(page.locator(".toolbar")).toContainText(/asker.*idle/);
});

test("a daemon that was stopped starts again on request", async ({ page, hive }) => {
  hive.agent("one");
  hive.run("server", "stop");
  await page.getByRole("button", { name: "Start it" }).click();
  await expect(page.locator(".banner")).toHaveCount(0);
  hive.agent("two");
  await expect(page.getByRole("main").getByRole("link")).toHaveText([/one/, /two/]);
});
