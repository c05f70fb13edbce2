import { expect } from "@playwright/test";
import { test } from "./hive";

test("a card and the queue are worked by keys, and the focus returns to the box", async ({ chat, page }) => {
  const { keyboard } = page;
  const card = page.getByRole("group", { name: "Permission" });
  await expect(chat.box).toBeFocused();
  await chat.send("run: touch denied");
  await expect(card.getByLabel("Reason for a denial")).toBeVisible();
  await keyboard.press("Shift+Tab");
  await keyboard.type("say: not now");
  await keyboard.press("Enter");
  await expect(chat.reply("not now")).toBeVisible();
  await expect(chat.box).toBeFocused();

  await chat.send("hang:");
  await expect(chat.log.locator(".user").last()).toHaveText("hang:");
  await chat.send("say: queued");
  const queue = page.getByRole("list", { name: "Queue" });
  await expect(queue.getByRole("listitem")).toHaveText([/Queued.*say: queued/]);
  for (const key of ["Shift+Tab", "Shift+Tab", "Enter"]) await keyboard.press(key);
  await expect(page.getByLabel("Edited prompt")).toBeFocused();
  await keyboard.press("Escape");
  await expect(chat.box).toBeFocused();
  for (const key of ["Shift+Tab", "Enter"]) await keyboard.press(key);
  await expect(queue).toHaveCount(0);
  await expect(chat.box).toBeFocused();
});
