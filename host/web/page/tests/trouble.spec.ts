import { rmSync } from "node:fs";
import { expect } from "@playwright/test";
import { type Hive, test } from "./hive";

const LIMIT = ".acme/limit";
const limitUsage = (hive: Hive) => hive.write(LIMIT, String(Math.round(Date.now() / 1000) + 3600));

test("a usage limit ranks first although seen, and its held queue is resumed", async ({
  chat,
  page,
  hive,
}) => {
  hive.agent("calm");
  hive.run("ctl", "send", "calm", "say: fine", "--wait");
  limitUsage(hive);
  await chat.send("say: one");
  const banner = page.locator(".banner");
  await expect(banner).toContainText(/Usage limit, goes on at .*\d:\d\d/);
  await chat.send("say: two");
  await expect(page.getByRole("list", { name: "Queue" })).toContainText(/Held.*say: two/);

  hive.run("pane", "seen", "one");
  const rows = page.getByRole("navigation").locator("a.row");
  await expect(rows).toHaveText([/one.*Usage limit.*failed\d+M$/, /calm.*done\d+% context/]);
  await expect(page).toHaveTitle("(2) hive");
  const colour = (state: string) =>
    rows.locator(`.status.${state}`).evaluate((mark) => getComputedStyle(mark).color);
  expect(await colour("failed")).not.toBe(await colour("done"));

  rmSync(hive.path(LIMIT));
  await chat.press("Resume queue");
  await expect(chat.reply("two")).toBeVisible();
  await expect(banner).toHaveCount(0);
  await page.getByRole("link", { name: "hive", exact: true }).click();
  await expect(page.getByRole("region", { name: "Quota" })).toContainText(/5 hours.*42% used, resets at/);
});

test("one button hands the work and its queue to a profile", async ({ chat, page, hive }) => {
  hive.run("agents", "profile", "add", "spare", "--agent", "acme");
  limitUsage(hive);
  await chat.send("say: one");
  await expect(page.locator(".banner")).toContainText("Usage limit");
  hive.run("ctl", "send", "one", "say: carried on");
  rmSync(hive.path(LIMIT));
  const before = page.url();
  await chat.press("Hand over");
  await page.getByRole("button", { name: "as spare" }).click();
  await expect(page).not.toHaveURL(before);
  await chat.open(/pane\/(\d+)/.exec(page.url())?.[1] ?? "");
  await expect(chat.reply("carried on")).toBeVisible();
  await expect(page.getByRole("navigation").locator("a.row")).toHaveCount(2);
});

test("usage has a bar for each day, and no cost for a model without a price", async ({ page, hive }) => {
  await page.setViewportSize({ width: 360, height: 700 });
  hive.agent("one");
  hive.run("ctl", "send", "one", "say: hello", "--wait");
  await page.getByRole("link", { name: "Usage" }).click();
  const usage = page.getByRole("region", { name: "Usage by day" });
  const days = usage.getByRole("button");
  await expect(days).toHaveCount(14);
  await expect(days.last()).toHaveAccessibleName(/1 request · no price/);
  await expect(usage).toContainText("No price is known for 1 request");
  await expect(usage).not.toContainText("$");

  hive.write("hive/config/prices.toml", '[models."acme-*"]\ninput = 1000000\noutput = 1000000\n');
  await usage.getByLabel("30 days").check();
  await expect(days).toHaveCount(30);
  await expect(days.last()).toHaveAccessibleName(/1 request · \$[1-9]/);
  await expect(usage).toContainText("what the API would have charged");
  await expect(usage.locator(".part")).toHaveCount(1);
  expect((await usage.locator(".part").boundingBox())?.height).toBeGreaterThan(100);
  expect(await page.locator(".sheet").evaluate((sheet) => sheet.scrollWidth)).toBe(360);
});
