import { existsSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = process.env.PATH?.split(":") ?? [];
const chromium = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
if (!chromium && !process.env.FIREFOX) throw new Error("Put chromium on the PATH, or name it in CHROMIUM.");

// Playwright drives a stock Firefox through WebDriver BiDi.
const firefox = process.env.FIREFOX;
const browser = firefox
  ? { browserName: "firefox" as const, channel: "moz-firefox", launchOptions: { executablePath: firefox } }
  : { launchOptions: { executablePath: chromium, args: ["--disable-gpu", "--disable-quic"] } };

export default defineConfig({
  testDir: "tests",
  // The lab's Rust tests start a real agent, and then run these files.
  testMatch: process.env.HIVE_LAB ? "*.lab.ts" : "*.spec.ts",
  outputDir: ".results",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  use: {
    actionTimeout: 45_000,
    screenshot: "only-on-failure",
    ...browser,
  },
});
