import { expect } from "@playwright/test";
import { test } from "./hive";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("the draft and the history survive a reload and a restart", async ({ chat, page, hive }) => {
  await chat.send("say: earlier");
  await expect(chat.reply("earlier")).toBeVisible();
  await chat.box.fill("half a thought");
  await page.reload();
  await expect(chat.box).toHaveValue("half a thought");

  // On another port the browser remembers nothing.
  await expect
    .poll(() => JSON.stringify(hive.run("call", "conversation.draft", "pane=one")))
    .toContain("half a");
  const { hash } = new URL(page.url());
  await page.goto("about:blank");
  hive.run("server", "stop");
  await hive.serve();
  await page.goto(hive.url);
  await page.goto(new URL(`/${hash}`, hive.url).href);
  await expect(chat.box).toHaveValue("half a thought");
  await chat.box.press("Home");
  await chat.box.press("ArrowUp");
  await expect(chat.box).toHaveValue("say: earlier");
  await chat.box.press("ArrowDown");
  await expect(chat.box).toHaveValue("half a thought");
});

test("the chat goes on after a crash of the daemon", async ({ chat, page, hive }) => {
  await chat.send("say: before");
  await expect(chat.reply("before")).toBeVisible();
  const reconnected = page.waitForEvent("websocket");
  process.kill(hive.run<{ pid: number }>("server", "status").pid, "SIGKILL");
  await reconnected;
  await expect(page.locator(".banner")).toHaveCount(0);
  await chat.send("say: after");
  await expect(chat.log.locator(".assistant")).toHaveText(["before", "after"]);
});

test("@ and / offer panes, files, commands and skills, which become chips", async ({ chat, page, hive }) => {
  hive.write("project/.gitignore", "secret.txt\n");
  for (const file of ["secret.txt", "src/second.rs"]) hive.write(`project/${file}`, "");
  hive.write("project/.acme/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies up\n---\n");
  hive.agent("seconder");
  await page.reload();
  const [options, chips] = [page.getByRole("listbox").getByRole("option"), page.locator(".composer .chip")];
  await chat.box.pressSequentially("/");
  await expect(options.filter({ hasText: "/clear" })).toBeVisible();
  await chat.box.pressSequentially("ti");
  await expect(options).toHaveText([/tidy.*Tidies up/]);
  await chat.box.press("Tab");
  await chat.box.pressSequentially("@sec");
  await expect(options).toHaveText([/seconder/, /src\/second.rs/]);
  await chat.box.press("ArrowDown");
  await chat.box.press("Enter");
  await chat.box.pressSequentially("@pane");
  await options.first().click();
  await expect(chips).toHaveText(["/tidy", "@src/second.rs", "@pane:seconder"]);
  await chat.box.press("Backspace");
  await expect(chat.box).toHaveValue("/tidy @src/second.rs ");
});

test("pictures are dropped or pasted, and other files are refused", async ({ chat, page }) => {
  const give = (how: "drop" | "paste", base64: string) =>
    chat.box.evaluate(
      (box, given) => {
        const data = new DataTransfer();
        data.items.add(new File([Uint8Array.from(atob(given.base64), (c) => c.charCodeAt(0))], "a.png"));
        const init = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
        box.dispatchEvent(
          given.how === "drop" ? new DragEvent("drop", init) : new ClipboardEvent("paste", init),
        );
      },
      { how, base64 },
    );
  await give("drop", btoa("only words"));
  await expect(page.getByRole("alert")).toContainText("not a PNG");
  await give("drop", PNG);
  await give("paste", PNG);
  await expect(page.locator(".composer img")).toHaveCount(2);
  await page.reload();
  await page.getByLabel("Remove the picture").first().click();
  await chat.send("say: seen");
  await expect(chat.reply("seen")).toBeVisible();
  await expect(chat.log.locator(".user img")).toHaveJSProperty("naturalWidth", 1);
});

test("a prompt that is refused comes back into the box", async ({ chat, page }) => {
  await chat.send("/exit");
  await expect(page.getByRole("button", { name: "Start again" })).toBeVisible();
  await chat.send("say: too late");
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(chat.box).toHaveValue("say: too late");
});
