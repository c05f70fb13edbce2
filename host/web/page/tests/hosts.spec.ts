// Three other machines, each a home of its own behind a real sshd on loopback.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { Chat, Hive, PROGRAM, WORKSPACE, test } from "./hive";
import { PushService } from "./push-service";
import { Network, end, freePort } from "./servers";

interface Machine {
  far: Hive;
  network: Network;
}

async function addMachine(hive: Hive, name: string): Promise<Machine> {
  const [far, port] = [new Hive(), await freePort()];
  far.run("agents", "install", "--trust", join(WORKSPACE, "plugins/acme"));
  const key = far.path("key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  const env = Object.entries(far.options.env).map(([variable, value]) => `"${variable}=${value}"`);
  const server = [
    `ListenAddress 127.0.0.1:${port}\nHostKey ${key}\nAuthorizedKeysFile ${key}.pub\nPidFile none`,
    `StrictModes no\nUsePAM no\nPasswordAuthentication no\nDisableForwarding yes\nSetEnv ${env.join(" ")}`,
  ];
  far.write("sshd_config", server.join("\n"));
  // Root's sshd needs this empty folder, which its service would make.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  const sshd = spawn("/usr/sbin/sshd", ["-D", "-f", far.path("sshd_config")], { stdio: "ignore" });
  const network = await Network.to(port);
  hive.atEnd(async () => {
    network.close();
    await end(sshd);
    await far.remove();
  });

  far.write("known", `pinned ${readFileSync(`${key}.pub`, "utf8")}`);
  const client = `HostName 127.0.0.1\nPort ${network.port}\nIdentityFile ${key}\nIdentitiesOnly yes\nIdentityAgent none`;
  hive.write(
    `ssh/${name}`,
    `Host ${name}\n${client}\nHostKeyAlias pinned\nUserKnownHostsFile ${far.path("known")}\n`,
  );
  hive.write("ssh_config", `Include ${hive.path("ssh")}/*\n`);
  hive.script("ssh", `exec /usr/bin/ssh -F ${hive.path("ssh_config")} "$@"`);
  far.agent(`at-${name}`);
  hive.run("hosts", "add", name, "--program", PROGRAM);
  return { far, network };
}

test("three hosts share one list, and one that drops is stale, delays none and comes back", async ({
  page,
  hive,
}) => {
  // Every machine has a pane 1.
  hive.agent("at-home");
  const [east, north, west] = [
    await addMachine(hive, "east"),
    await addMachine(hive, "north"),
    await addMachine(hive, "west"),
  ];
  const [rows, chat] = [page.getByRole("navigation").locator("a.row"), new Chat(page)];
  await expect(rows).toHaveText([/at-home.*idle/, /east · Acme.*idle/, /at-north.*idle/, /at-west.*idle/]);
  const service = await PushService.start(hive);
  const mailbox = service.mailbox();
  hive.run("config", "set", "push-endpoints", JSON.stringify([service.origin]));
  const key = await page.evaluate(() => localStorage.getItem("key"));
  const { origin } = new URL(hive.url);
  await page.request.post(`${origin}/api/push?key=${key}`, {
    data: mailbox.subscription,
    headers: { origin },
  });

  north.network.fail();
  east.far.run("ctl", "send", "at-east", "run: touch made");
  await expect(rows.first()).toContainText(/at-east.*blocked/s);
  await expect
    .poll(() => mailbox.deliveries[0]?.message)
    .toMatchObject({ pane: "1@east", title: "at-east needs you on east" });
  await chat.press("Allow");
  await expect.poll(() => existsSync(east.far.path("project/made"))).toBe(true);

  await rows.filter({ hasText: "at-west" }).click();
  await chat.open("1%40west");
  await chat.send("say: far away");
  await expect(chat.reply("far away")).toBeVisible();
  await chat.press("Show the terminal");
  await expect(page.locator(".xterm-rows")).toContainText("far away");
  await page.keyboard.type("say: typed");
  await expect
    .poll(() => west.far.run<{ text: string }>("ctl", "screen", "at-west").text)
    .toContain("say: typed");

  await expect(page.getByRole("navigation")).toContainText(/north: stale, last seen at \d/);
  await page.reload();
  await expect(rows.last()).toHaveText(/at-north.*stale(\d+M)?$/);
  await rows.last().click();
  await expect(page.getByRole("main")).toContainText("hive keeps trying");
  north.far.run("ctl", "send", "at-north", "ask: Did you miss me?");
  north.network.mend();
  await expect(page.getByRole("main")).toContainText("Did you miss me?");

  hive.run("hosts", "remove", "west");
  await expect(rows).toHaveCount(3);
});
