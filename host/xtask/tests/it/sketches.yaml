# The last lines of screens, model-written around the phrases that each agent is said to draw. They test what
# the rules mean, and prove nothing about the agents. "title TEXT" stands for a window title.
amp:
  working: ["≈ Running tools…  Esc to cancel", "title ⠹ fix tests"]
  blocked: ["│ Run this command? │\n│ rm a │", "│ Allow editing file: a.rs", "title Plugin confirmation needed"]
  idle: ["title ⠀ fix tests"]
  prose: ["Press Esc to cancel a turn.\nThe job is waiting for approval from Ops."]
antigravity:
  working: ["⣻ Generating..."]
  blocked: ["Requesting permission for: rm a\nDo you want to proceed?\n> Yes", "> Yes, I trust this folder\nenter confirm"]
  idle: ["⠀ Nothing was changed."]
  prose: ["I could delete it. Do you want to proceed?", "Running it took a second."]
arc-studio:
  working: ["Building (esc to interrupt)"]
  blocked: ["> Deploy\n↑/↓ move · esc to go back", "Not logged in yet\nPress Enter to log in"]
  prose: ["Use ↑/↓ move keys, or esc to interrupt it."]
bob:
  working: ["⠋ Processing… (4s)"]
  blocked: ["> Approve once\nPress Enter to confirm", "Do you trust this folder?\n> Yes"]
  idle: ["Downloading v0.11.0\nNow using v0.11.0"]
  prose: ["It prints \"Processing…\" and then \"Do you trust this folder?\"."]
codebuddy:
  working: ["✶ Thinking… (3s · esc to interrupt)", "title ⠙ fix tests"]
  blocked: ["> Yes\nEnter to confirm · Esc to cancel"]
  prose: ["Press Enter to confirm or Esc to cancel.\nUse esc to interrupt, then retry."]
command-code:
  working: ["Reading  esc to interrupt · 4s"]
  blocked: ["> Yes\nenter select · shift+tab to bypass all permissions"]
  idle: ["⠶ Running the tests found nothing."]
  prose: ["The hint is `esc to interrupt`."]
cursor:
  working: ["→ Add a follow-up    ctrl+c to stop", "⬢ Generating."]
  blocked: ["→ Run (once) (y)\n  Skip (esc or n)", "Write to this file?\n→ Proceed (y)"]
  prose: ["Press Ctrl+C to stop the server.\nPick Run (once) (y) when asked."]
devin:
  working: ["❭ Guide Devin while it works", "Thinking (esc twice to interrupt)"]
  blocked: ["> Approve once\nenter select · esc cancel", "Do you trust the authors of this folder?\n  Yes\n  No, exit"]
  prose: ["You can guide Devin while it works."]
droid:
  working: ["⠙ Thinking... (Press ESC to stop)"]
  blocked: ["│ > Yes, allow\n│   No, cancel", "> Red\nEnter select · Esc cancel"]
  prose: ["Answer with > Yes, allow or press ESC to stop it."]
fx:
  working: ["• Thinking (2s)", "Retrying request in 4s"]
  blocked: ["Permission needed · shell", "enter answer · esc cancel", "enter confirm · esc cancel"]
  idle: ["{\n  \"state\": \"• thinking\",\n  \"why\": \"permission needed · shell\"\n}"]
  prose: ["• Thinking about it, I would keep retrying request in a loop."]
goose:
  working: ["◒ Gliding (Ctrl+C to interrupt)"]
  blocked: ["◆ Do you allow this tool call?\n● Allow", "◆ Goose would like to call the above tool, do you allow?"]
  idle: ["OK 001_users.sql\ngoose: successfully migrated database"]
  prose: ["It says it would like to call the above tool.\nUse Ctrl+C to interrupt it."]
jcode:
  working: ["Reading a.rs\n3… "]
  idle: ["3> "]
  prose: ["It counts 1… 2… 3…"]
kiro:
  working: ["Kiro is working · type to queue", "◑ Shell\n  esc to cancel"]
  blocked: ["shell requires approval\n❯ Yes, single permission", "2 approvals pending from subagents"]
  prose: ["● Kiro is working well. Use esc to cancel."]
letta:
  working: ["Thinking… (esc to interrupt · 2s)", "title ⠴ fix tests"]
  blocked: ["Run this command?\n❯ Yes\nEnter to select · Esc to cancel", "title [ ! ] Action Required"]
  idle: ["⠴ Running tests\nAll passed."]
  prose: ["Shall I run this command? Press Enter to select it."]
maki:
  working: ["> \n⠼ [BUILD] ~/project"]
  blocked: ["Permission required\ny allow  n deny", "Plan complete\nenter confirm"]
  idle: ["⠼ [BUILD] old\n[BUILD] ~/project", "⠀ [PLAN] ~/project"]
  prose: ["The permission required here is one they allow by default."]
minimax:
  working: ["enter queue · esc stop"]
  blocked: ["Approval needed\nenter allow · esc deny", "Use Plan mode?\n> Yes"]
  prose: ["Jobs enter queue order, and esc stops them."]
muse:
  working: ["Working (2s · esc to interrupt)"]
  blocked: ["> Allow once\n  Allow for this session", "[ ] Red\nEnter to toggle · esc to interrupt", "Do you trust this workspace?"]
  prose: ["Press Enter to toggle it and esc to interrupt."]
omp:
  working: ["⠋ Working… ⟦esc⟧", "title π : fix tests", "title π ⠹ fix tests"]
  blocked: ["> Approve\nenter select  esc cancel"]
  idle: ["title π > fix tests", "title π ! fix tests"]
  prose: ["Press [esc] to stop."]
qoder:
  working: ["⠋ Thinking (esc to cancel, 3s)"]
  blocked: ["Permission required\nAllow once or always?", "> Enter your response"]
  prose: ["The permission required is write (esc to cancel, as usual)."]
reasonix:
  working: ["⣾ thinking… (3s · Esc cancels)"]
  blocked: ["Permission required\n1 approve once · 2 deny", "number to pick · Enter confirm"]
  prose: ["Esc cancels the turn."]
veyyon:
  working: ["  esc interrupt"]
  blocked: ["enter select  esc cancel"]
  prose: ["Esc interrupts the turn."]
