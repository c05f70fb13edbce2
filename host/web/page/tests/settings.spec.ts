import { expect } from "@playwright/test";
import { manifest, test } from "./hive";
import { freePort, startCaddy } from "./servers";

test("a load failure shows its reason, and a manifest's markup stays text", async ({ page, hive }) => {
  hive.write(
    "hive/config/agents/broken/agent.yaml",
    manifest("broken", "Broken").replace("typed", "<i>shouted</i>"),
  );
  hive.write("hive/config/agents/wren/agent.yaml", manifest("wren", "<b>Wren</b>"));
  await page.keyboard.press("s");
  const failures = page.getByRole("region", { name: "Failed to load" });
  await expect(failures).toContainText("broken/agent.yaml");
  await expect(failures.locator("pre")).toContainText("<i>shouted</i>");
  await page.getByText("not on the PATH").click();
  await expect(page.getByText("<b>Wren</b>")).toBeVisible();
  await expect(page.locator("b, i")).toHaveCount(0);
  hive.write("hive/config/agents/broken/agent.yaml", manifest("broken", "Mended"));
  await expect(failures).toHaveCount(0);
});

test("an agent is off, or opens in the terminal or the chat, with its options", async ({ page, hive }) => {
  const address = new URL(`/#/pane/${hive.agent("one")}`, hive.url).href;
  const acme = page.getByRole("listitem", { name: "Acme" });
  const choose = async (name: string) => {
    await page.getByRole("link", { name: "Settings" }).click();
    await acme.getByRole("radio", { name }).click();
    await expect(acme.getByRole("radio", { name })).toBeChecked();
  };
  await choose("Terminal");
  await page.goto(address);
  await expect(page.locator(".xterm-rows")).toContainText("acme · ready");
  await choose("Chat");
  await page.goto(address);
  await expect(page.getByRole("log")).toBeVisible();

  await page.getByRole("link", { name: "Settings" }).click();
  await acme.getByRole("button", { name: "Acme" }).click();
  await expect(acme).toContainText("sessions/*.jsonl");
  await expect(acme.getByRole("term").first()).toHaveText("Model");
  await acme.getByLabel("Model").fill("large");
  await page.keyboard.press("Enter");
  await expect.poll(() => JSON.stringify(hive.run("config", "get", "options"))).toContain("large");
  await choose("Off");
  await expect(acme.locator("small")).toContainText("Off");
  expect(() => hive.agent("two")).toThrow();
});

test("an agent of a catalog on HTTPS is installed after its terms were shown", async ({ page, hive }) => {
  hive.write("project/wren/agent.yaml", manifest("wren", "Wren"));
  const key = hive.run<{ data: { public_key: string } }>("catalog", "keygen", "key").data.public_key;
  hive.run("catalog", "publish", "out", "--key", "key", "wren");
  const port = await freePort();
  const authority = await startCaddy(hive, port, `root * ${hive.path("project/out")}\nfile_server`);
  Object.assign(hive.options.env, { SSL_CERT_FILE: authority });
  hive.run("catalog", "add", `https://localhost:${port}`, "--key", key);
  // The daemon must trust that authority too.
  await page.goto("about:blank");
  hive.run("server", "stop");
  await hive.serve();
  await page.goto(hive.url);
  await page.getByRole("link", { name: "Settings" }).click();
  const catalogs = page.getByRole("region", { name: "Catalogs" });
  hive.write("project/lark/agent.yaml", manifest("lark", "Lark"));
  hive.run("catalog", "publish", "out", "--key", "key", "wren", "lark");
  await catalogs.getByRole("button", { name: "Check for updates" }).click();
  await expect(catalogs).toContainText("Lark");
  await catalogs
    .getByRole("listitem")
    .filter({ hasText: "Wren" })
    .getByRole("button", { name: "Install" })
    .click();
  await expect(page.getByRole("dialog")).toContainText("signed by");
  await page.getByRole("dialog").getByRole("button", { name: "Install" }).click();
  await expect(catalogs).toContainText("is installed");
});

test("what a catalog would add waits for consent, and an agent is removed", async ({ page, hive }) => {
  for (const id of ["wren", "lark"]) {
    hive.write(`project/${id}/agent.yaml`, manifest(id, id, "scrubEnv: [NESTED]"));
    hive.script(id, "echo 1.0.0");
  }
  const key = hive.run<{ data: { public_key: string } }>("catalog", "keygen", "key").data.public_key;
  hive.run("catalog", "publish", "out", "--key", "key", "wren", "lark");
  hive.run("catalog", "add", "out", "--key", key);
  await page.keyboard.press("s");
  const waiting = page.getByRole("region", { name: "Waiting for your consent" }).getByRole("listitem");
  await expect(waiting).toHaveCount(2);
  await waiting.filter({ hasText: "lark" }).getByRole("button", { name: "Decline" }).click();
  await expect(waiting).toHaveText([/wren/]);
  await waiting.getByRole("button", { name: "Review" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("NESTED");
  await dialog.getByRole("button", { name: "Install" }).click();
  await expect(waiting).toHaveCount(0);

  const wren = page.getByRole("listitem", { name: "wren" });
  await wren.getByRole("button", { name: "wren" }).click();
  await wren.getByRole("button", { name: "Remove" }).click();
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(wren).toHaveCount(0);
  await expect(page.getByRole("alert")).toHaveCount(0);
});
