// No typed word is lost.
import { expect } from "@playwright/test";
import { Chat, test } from "./hive";
import { Network } from "./servers";

test("a prompt that is sent while the agent starts outlives a reload", async ({ page, hive }) => {
  const chat = new Chat(page);
  hive.script("late", `until [ -e ~/go ]; do sleep 0.1; done; exec ${hive.path("bin/acme")} "$@"`);
  hive.run("config", "set", "profiles.late", JSON.stringify({ agent: "acme", command: ["late"] }));
  await chat.open(hive.run<{ tileId: string }>("ctl", "spawn", "--profile", "late").tileId);
  await chat.send("say: early");
  await page.reload();
  hive.write("go", "");
  await expect(chat.reply("early")).toBeVisible();
  await chat.send("say: later");
  await expect(chat.log.locator(".assistant")).toHaveText(["early", "later"]);
});

test("an earlier prompt is recalled, edited and sent, and the draft stays", async ({ chat, page }) => {
  await chat.send("say: earlier");
  await expect(chat.reply("earlier")).toBeVisible();
  const recall = async () => {
    await expect(chat.box).toHaveValue("half a thought");
    await chat.box.press("Home");
    await chat.box.press("ArrowUp");
    await expect(chat.box).toHaveValue("say: earlier");
  };
  await chat.box.fill("half a thought");
  await recall();
  await page.reload();
  await recall();
  await chat.box.press("End");
  await chat.box.pressSequentially(" again");
  await page.reload();
  await expect(page.getByText("Set aside: half a thought")).toBeVisible();
  await chat.box.press("Enter");
  await expect(chat.reply("earlier again")).toBeVisible();
  await expect(chat.box).toHaveValue("half a thought");
});

test("two devices share a draft, and what one writes offline is joined and sent once", async ({
  chat,
  page,
  hive,
  browser,
}) => {
  const invitation = new URL(hive.invitation());
  const network = await Network.to(Number(invitation.port));
  hive.atEnd(() => network.close());
  invitation.port = `${network.port}`;
  const phone = new Chat(await browser.newPage());
  await phone.page.goto(invitation.href);
  await phone.open("1");
  await chat.box.fill("from the desk");
  await expect(phone.box).toHaveValue("from the desk");

  network.fail();
  await phone.send("say: through the gap");
  await phone.box.fill("from the train");
  await chat.box.fill("meanwhile");
  await expect(phone.page.getByText("Sending: say: through the gap")).toBeVisible();
  await expect(phone.page.getByText("The connection to hive is lost")).toBeVisible();
  network.mend();
  for (const { box } of [phone, chat]) await expect(box).toHaveValue("meanwhile\nfrom the train");
  await expect(phone.page.getByText("Sending:")).toHaveCount(0);
  await expect(page.locator(".assistant")).toHaveText(["through the gap"]);
  await phone.page.close();
});
