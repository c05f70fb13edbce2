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

test("a click answers only a request that has been seen in that place", async ({ page, hive }) => {
  for (const name of ["a", "b", "c"]) {
    hive.agent(name);
    hive.run("ctl", "send", name, `run: touch ${name}`);
    hive.run("ctl", "wait", name, "--until", "blocked");
  }
  const allow = page.getByRole("button", { name: "Allow" });
  await expect(allow).toHaveCount(3);
  await expect(allow.first()).toBeEnabled();
  const box = (await allow.first().boundingBox())!;
  await page.mouse.move(box.x + 5, box.y + 5);
  const click = async (clickCount: number) => {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
  };
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await click(1);
  await expect(page.getByRole("main").getByRole("link").first()).toContainText("touch b");
  expect(await allow.first().boundingBox()).toEqual(box);
  await click(2);
  await click(1);
  await page.clock.resume();
  await allow.last().click();
  await expect(allow).toHaveCount(1);
  for (const name of ["a", "c"]) hive.run("ctl", "wait", name, "--until", "idle");
  expect(["a", "b", "c"].filter((name) => existsSync(hive.path(`project/${name}`)))).toEqual(["a", "c"]);
});

test("a start that failed leaves its name free, and a blocked row says where and who", async ({
  page,
  hive,
}) => {
  hive.script("broken", "echo no licence; exit 7");
  hive.run("config", "set", "profiles.broken", JSON.stringify({ agent: "acme", command: ["broken"] }));
  const chat = new Chat(page);
  await chat.press("New agent");
  await page.getByLabel("Name").fill("rev");
  await page.getByLabel("First prompt").fill("run: true");
  await page.getByLabel("Profile").selectOption("broken");
  await chat.press("Start");
  await expect(page.getByRole("alert")).toContainText("no licence");
  await page.getByLabel("Profile").selectOption("");
  await chat.press("Start");
  await expect(page.getByRole("navigation").locator("a.row").first()).toContainText(
    /rev.*Acme · project.*blocked/s,
  );
});
