// A script stands in for Claude Code, and puts its questions to the real provider through the real hook.
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { Chat, type Hive, test } from "./hive";

const options = (...labels: string[]) =>
  labels.map((label) => ({ label, description: `Take ${label.toLowerCase()}` }));
const COLOURS = { question: "Which colours?", multiSelect: true, options: options("Red", "Green", "Blue") };
const PET = { question: "Which pet?", multiSelect: false, options: options("Cat", "Dog") };

/** Gives what reads the answers that the agent got. */
function ask(hive: Hive, questions: unknown[]): () => unknown {
  const call = { tool_name: "AskUserQuestion", tool_input: { questions } };
  hive.write("asked", JSON.stringify({ hook_event_name: "PermissionRequest", session_id: "s", ...call }));
  // Hooks are heard once the provider is up.
  hive.script(
    "claude",
    'until [ -s ~/answer ]; do "$HIVE_BIN_PATH" hook PermissionRequest < ~/asked > ~/answer; sleep 0.2; done; cat',
  );
  hive.run("ctl", "spawn", "--agent", "claude");
  return () =>
    JSON.parse(readFileSync(hive.path("answer"), "utf8") || "{}").hookSpecificOutput?.decision.updatedInput
      .answers;
}

test("a question takes several of its options, which have their descriptions", async ({ page, hive }) => {
  const answers = ask(hive, [COLOURS]);
  for (const name of ["Red Take red", "Blue Take blue"]) await page.getByRole("checkbox", { name }).check();
  await new Chat(page).press("Answer");
  await expect.poll(answers).toEqual({ "Which colours?": "Red, Blue" });
});

test("several questions are answered in one card", async ({ page, hive }) => {
  const [answers, chat] = [ask(hive, [COLOURS, PET]), new Chat(page)];
  const colours = page.getByRole("group", { name: "Which colours?" });
  await colours.getByRole("checkbox", { name: "Green" }).check();
  await colours.getByLabel("Your own answer").fill("teal");
  await chat.press("Answer");
  await expect(page.getByText("Each question needs an answer.")).toBeVisible();
  await page.getByRole("radio", { name: "Dog Take dog" }).check();
  await chat.press("Answer");
  await expect.poll(answers).toEqual({ "Which colours?": "Green, teal", "Which pet?": "Dog" });
});
