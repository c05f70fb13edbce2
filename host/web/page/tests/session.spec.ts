import { appendFileSync, cpSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { Chat, WORKSPACE, test } from "./hive";

test("earlier messages appear above, and what was in view stays there", async ({ page, hive }) => {
  const turns = Array.from({ length: 120 }, (_, turn) => [
    { type: "prompt", id: `p${turn}`, text: `prompt ${turn}` },
    { type: "reply", id: `r${turn}`, text: `reply ${turn}`, input_tokens: 0, output_tokens: 0 },
    { type: "end", outcome: "finished" },
  ]);
  const records = [
    { type: "session", id: "long", cwd: hive.path("project"), model: "acme-1" },
    ...turns.flat(),
  ];
  const lines = records.map((record) => `${JSON.stringify({ ...record, at: Date.now() })}\n`);
  hive.write(".acme/sessions/long.jsonl", lines.join(""));
  await page.reload();
  const chat = new Chat(page);
  await chat.press("Resume");
  await expect(chat.reply("reply 119")).toBeInViewport();
  const items = chat.log.locator(".item");
  const earlier = page.getByRole("button", { name: "Show earlier messages" });
  while (await earlier.isVisible()) {
    const [first, count] = [await items.first().innerText(), await items.count()];
    await earlier.click();
    await expect(items).not.toHaveCount(count);
    await expect(chat.log.getByText(first.trim(), { exact: true })).toBeInViewport();
  }
  await expect(items).toHaveCount(240);
  await expect(items.first()).toHaveText("prompt 0");
});

test("a question that comes through a hook takes a choice or free words", async ({ page, hive }) => {
  for (const file of ["agent.yaml", "provider.wasm"])
    cpSync(join(WORKSPACE, "plugins/acme", file), hive.path(`project/acme/${file}`));
  appendFileSync(hive.path("project/acme/agent.yaml"), "\nintegration: {args: [--hook, hook]}\n");
  hive.script("hook", 'exec "$HIVE_BIN_PATH" hook "$1"');
  hive.run("agents", "install", "--trust", "acme");
  const chat = new Chat(page);
  await chat.open(hive.agent("one"));
  // Hooks are heard once the provider is up.
  await chat.send("say: up");
  await expect(chat.reply("up")).toBeVisible();
  await chat.send("ask: Which shade?");
  await page.getByLabel("Your own answer").fill("teal");
  await page.keyboard.press("Enter");
  await expect(chat.reply("You chose teal.")).toBeVisible();
  await chat.send("ask: And now?");
  await chat.press("No");
  await expect(chat.reply("You chose No.")).toBeVisible();
});

test("every stored session is found, a profile's too, and none opens twice", async ({ page, hive }) => {
  const store = (folder: string, id: string, at: number) => {
    const records = [
      { type: "session", id, cwd: hive.path("project"), model: "acme-1", at },
      { type: "prompt", id: "p", text: `about ${id}`, at },
    ];
    hive.write(
      `${folder}/sessions/${id}.jsonl`,
      records.map((record) => `${JSON.stringify(record)}\n`).join(""),
    );
    utimesSync(hive.path(`${folder}/sessions/${id}.jsonl`), at / 1000, at / 1000);
  };
  for (let count = 0; count < 510; count++) store(".acme", `new-${count}`, Date.now());
  store("work", "oldest", 1e12);
  hive.run(
    "config",
    "set",
    "profiles.work",
    JSON.stringify({ agent: "acme", env: { ACME_HOME: hive.path("work") } }),
  );
  await page.reload();
  const [chat, rows] = [
    new Chat(page),
    page.getByRole("region", { name: "Earlier sessions" }).getByRole("listitem"),
  ];
  await chat.press("Show more");
  await expect(rows).toHaveCount(58);
  const resume = async () => {
    await page.getByLabel("Search sessions").fill("WORK oldest");
    await expect(rows).toHaveText([/oldest.*· work ·/]);
    await chat.press("Resume");
    await expect(chat.log).toContainText("about oldest");
  };
  await page.getByLabel("Search sessions").fill("OUT OLDES");
  await expect(rows).toHaveText([/about oldest/]);
  await resume();
  await chat.send("/exit");
  await expect(page.getByRole("button", { name: "Start again" })).toBeVisible();
  await page.getByRole("link", { name: "hive", exact: true }).click();
  await resume();
  await chat.open("1");
  await chat.press("Start again");
  await expect(page.getByRole("alert")).toContainText("that session is open in pane 2");
});
