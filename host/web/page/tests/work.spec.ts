import { execFileSync } from "node:child_process";
import { expect } from "@playwright/test";
import { type Hive, test } from "./hive";

const sh = (hive: Hive, script: string) =>
  execFileSync("sh", ["-ec", script], {
    cwd: hive.path("project"),
    env: { HOME: hive.root, PATH: "/usr/bin:/bin" },
    encoding: "utf8",
  }).trim();

test.beforeEach(async ({ hive, page }) => {
  await page.setViewportSize({ width: 390, height: 760 });
  hive.write(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n");
  sh(hive, "git init -qb main; echo one > a.txt; git add .; git commit -qm first");
});

test("work is reviewed with a note, undone, brought back and landed", async ({ hive, page }) => {
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const prompt = "run: echo 'fn main() {}' > main.rs; rm a.txt";
  hive.run("ctl", "spawn", "--agent", "acme", "--name", "rev", "--worktree", "rev", "--prompt", prompt);
  hive.run("ctl", "wait", "rev", "--until", "blocked");
  hive.run("ctl", "keys", "rev", "enter");
  await page.getByRole("link", { name: /rev.*\+1 −1/ }).click();
  await page.getByRole("link", { name: "Changes" }).click();
  const file = page.locator(".changed", { hasText: "main.rs" });
  await expect(file.locator(".added .hljs-keyword")).toHaveText("fn");
  expect(await page.locator(".sheet").evaluate((sheet) => sheet.scrollWidth)).toBe(390);

  await press("Undo last turn");
  await expect(page.getByText("Nothing has changed.")).toBeVisible();
  await press("Redo");
  await file.getByRole("button", { name: "Note on new 1" }).click();
  await page.getByRole("textbox", { name: "Note" }).fill("say: noted");
  await press("Save");
  await press("Send 1 note");
  await expect(page.getByRole("log").locator(".assistant", { hasText: "noted" })).toBeVisible();

  await page.getByRole("link", { name: "Changes" }).click();
  await press("Land");
  await page.getByLabel("Gate").fill("printf 'say%s mending' :; false");
  await press("Land it");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("the gate failed");
  await press("Send it to the agent");
  await expect(page.getByRole("log").locator(".assistant", { hasText: "mending" })).toBeVisible();

  await page.getByRole("link", { name: "Changes" }).click();
  await press("Land");
  await press("Land it");
  await press("Close and remove the worktree");
  await expect.poll(() => sh(hive, "ls; git worktree list | wc -l")).toBe("main.rs\n1");
});

test("a task that waits shows why, and is landed from the page", async ({ hive, page }) => {
  const gate = "test -e ~/forgiven || { echo not yet; false; }";
  hive.run("task", "add", "Add b", "--prompt", "run: touch b", "--gate", gate);
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(page.getByRole("region", { name: "Queued" })).toContainText("Add b");
  hive.run("task", "run", "--agent", "acme", "--access", "full_access", "--retries", "0");
  await page.getByRole("region", { name: "Needs you" }).getByText("not yet").first().click();
  hive.write("forgiven", "");
  await page.getByRole("button", { name: "Run the gate" }).click();
  await page.getByRole("region", { name: "Under way" }).getByText("done", { exact: true }).click();
  await page.getByRole("button", { name: "Land", exact: true }).click();
  await expect(page.getByRole("region", { name: "Landed" })).toContainText("Add b");
  expect(sh(hive, "ls")).toBe("a.txt\nb");
});
