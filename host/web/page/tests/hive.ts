// A temporary home with the stand-in agent, the real `hive web`, and a page that has entered it.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type Page, test as base, expect } from "@playwright/test";

export const WORKSPACE = resolve(import.meta.dirname, "../../../..");
export const PROGRAM = resolve(process.env.HIVE_BIN ?? join(WORKSPACE, "target/debug/hive"));

export class Hive {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "hive-page-")));
  url = "";
  private server?: ChildProcess;
  private readonly endings: (() => unknown)[] = [];
  readonly options = {
    cwd: this.path("project"),
    env: {
      HOME: this.root,
      HIVE_HOME: this.path("hive"),
      PATH: `${this.path("bin")}:/usr/bin:/bin`,
      LANG: "C.UTF-8",
    },
  };

  constructor() {
    // One cache for all tests, so that each component is compiled once.
    const cache = resolve(PROGRAM, "../../tmp/cache");
    for (const folder of [cache, ...["bin", "project", "hive"].map((name) => this.path(name))])
      mkdirSync(folder, { recursive: true });
    symlinkSync(cache, this.path("hive/cache"));
    symlinkSync(PROGRAM, this.path("bin/acme"));
  }

  path(relative: string): string {
    return join(this.root, relative);
  }

  write(relative: string, text: string): void {
    mkdirSync(dirname(this.path(relative)), { recursive: true });
    writeFileSync(this.path(relative), text);
  }

  /** A shell script on the PATH. */
  script(name: string, body: string): void {
    writeFileSync(this.path(`bin/${name}`), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }

  run<T = unknown>(...words: string[]): T {
    return JSON.parse(execFileSync(PROGRAM, ["--json", ...words], { ...this.options, encoding: "utf8" }));
  }

  /** Starts the stand-in, waits until it is ready, and gives its pane's id. */
  agent(name: string): string {
    const { tileId } = this.run<{ tileId: string }>("ctl", "spawn", "--agent", "acme", "--name", name);
    this.run("ctl", "wait", name, "--until", "idle", "--timeout", "90000");
    return tileId;
  }

  async serve(...flags: string[]): Promise<void> {
    await this.stopServing();
    const server = spawn(PROGRAM, ["web", "--json", ...(flags.length ? flags : ["--port", "0"])], {
      ...this.options,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.server = server;
    const [line] = await once(createInterface(server.stdout), "line");
    this.url = JSON.parse(line).url;
  }

  /** An address that pairs one device. */
  invitation(...flags: string[]): string {
    return this.run<{ data: { url: string } }>("web", "pair", ...flags).data.url;
  }

  atEnd(ending: () => unknown): void {
    this.endings.push(ending);
  }

  async stopServing(): Promise<void> {
    if (this.server?.kill()) await once(this.server, "exit");
  }

  async remove(): Promise<void> {
    await this.stopServing();
    for (const ending of this.endings) await ending();
    // `server stop` ends the panes only of a daemon that runs.
    this.run("ctl", "list");
    this.run("server", "stop", "--panes");
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** What a person does in a chat. */
export class Chat {
  readonly box;
  readonly log;

  constructor(readonly page: Page) {
    this.box = page.getByRole("textbox", { name: "Prompt", exact: true });
    this.log = page.getByRole("log");
  }

  async open(pane: string): Promise<void> {
    await this.page.goto(new URL(`/#/pane/${pane}/chat`, this.page.url()).href);
  }

  async send(text: string): Promise<void> {
    await this.box.fill(text);
    await this.box.press("Enter");
  }

  reply(text: string) {
    return this.log.locator(".assistant", { hasText: text });
  }

  press(name: string): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).click();
  }
}

export const test = base.extend<{ hive: Hive; chat: Chat }>({
  hive: async ({ context }, use) => {
    const hive = new Hive();
    try {
      hive.run("agents", "install", "--trust", join(WORKSPACE, "plugins/acme"));
      await hive.serve();
      await use(hive);
    } finally {
      // An open page would start the daemon again.
      await Promise.all(context.pages().map((page) => page.close()));
      await hive.remove();
    }
  },

  // Every test also fails on a script's error, a breach of the policy, or a request to another machine.
  page: async ({ page, hive }, use) => {
    const faults: string[] = [];
    page.on("pageerror", ({ message, stack }) => {
      // Firefox counts a WebSocket that finds no server among a script's errors.
      if (!/^Firefox can.t establish a connection/.test(message)) faults.push(stack ?? message);
    });
    page.on(
      "console",
      (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      "request",
      (request) =>
        !["127.0.0.1", "localhost"].includes(new URL(request.url()).hostname) && faults.push(request.url()),
    );
    if (process.env.PAGE_FROM_DISK) {
      await page.context().route("**/page.{js,css}", (route) =>
        route.fulfill({
          path: join(WORKSPACE, "host/web/assets", new URL(route.request().url()).pathname),
        }),
      );
    }
    await page.goto(hive.url);
    await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
    await use(page);
    expect(faults).toEqual([]);
  },

  chat: async ({ page, hive }, use) => {
    const chat = new Chat(page);
    await chat.open(hive.agent("one"));
    await use(chat);
  },
});

/** An agent that has no provider. `more` is further YAML. */
export const manifest = (id: string, label: string, more = "") => `manifestVersion: 1
id: ${id}
label: "${label}"
bin: ${id}
enabled: true
caps: {promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: false}
${more}`;
