manifestVersion: 1
id: cline
label: Cline
bin: cline
enabled: true
bundled: true
verified: "3.0.76"

lacks:
  fork: It forks only from inside, with `/fork`.
  hooks: It does not wait for the hook at a turn's start, so that can give it no context. Its other hooks were not tried.

caps:
  promptDelivery: argv
  turnSignal: true
  resume: tile
  supervise: human
  blockedDetection: true

identity:
  distinct: [cline]
  packages: [cline]

# Without this, a prompt in the arguments is run once with every tool approved.
spawn:
  args: [--tui]

prompt:
  firstArgs: ["{prompt}"]
  guards: {}
  argumentGuards: {"-": " "}
  completions: ["@", /]

dialog:
  picks: {Approve: ["y"], Deny: ["n"]}
  tools:
    - {names: [run_commands], does: run}
    - {names: [editor, apply_patch], does: write}
    - {names: [read_files], does: read}

# Its own lines start in the second column, and the text of messages in the fourth.
detect:
  default: idle
  tests:
    ruled-line: {line: [{startsWith: ───}]}
    status-line: {contains: Act (Tab)}
    start-of-message: {regex: '^ [*❯] '}
    any-key: {contains: any other key to close}
    has-input-box: {within: {scope: {kind: tail, n: 6}, when: ruled-line}}
    cursor-in-box: {within: {scope: {kind: cursor, n: 2}, when: {all: [ruled-line, {line: [{startsWith: ❯}]}]}}}
  rules: []
  live:
    - name: permission-dialog
      scope: {kind: tail, n: 8}
      when: {all: [{not: has-input-box}, {line: [{startsWith: "[y] Approve"}]}]}
      dialog: {kind: live, from: [{regex: '^ Cline needs permission'}], until: status-line}
      then: permission
    - name: question-dialog
      scope: {kind: live, from: [{regex: '^ Cline is asking'}], until: status-line}
      when: {contains: asking}
      then: question
    - name: sign-in
      when:
        all:
          - not: status-line
          - not: cursor-in-box
          - any: [{phrase: Sign in with Cline}, {phrase: Ctrl+C to exit}]
      then: blocked
    # It takes the first key, even while the cursor shows in the input box.
    - name: notice
      when: {all: [{contains: Open ClinePass}, any-key]}
      dialog: {kind: live, from: [any-key], n: 1}
      then: blocked
    - name: picker
      when:
        all:
          - not: cursor-in-box
          - any: [{contains: Esc to close}, {contains: Enter to close}, {contains: Type to search}]
      then: menu
    - name: spinner
      when: {regex: '^ [⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]'}
      then: working
    # A reply that is taller than the screen hides its spinner. Then no rule matches, and its session's files decide.
    - name: input-box
      when: {all: [has-input-box, {any: [start-of-message, {not: {regex: '^   \S'}}]}]}
      then: idle

input:
  scope: {kind: live, from: [ruled-line, ruled-line], until: ruled-line}
  skipFirst: 1
  when: has-input-box
  cursor: true
  prompt: [❯]

# Otherwise a hub that all its processes share would run the session and its tools, outside the pane.
env: {CLINE_SESSION_BACKEND_MODE: local}

commands:
  resume:
    args: [--id, "{id}"]
  oneShot:
    readOnly: {args: [--plan, --auto-approve, "true", "{prompt}"]}
    workspace: {args: [--auto-approve, "true", "{prompt}"]}
    full: {args: [--auto-approve, "true", "{prompt}"]}
  acp:
    args: [--acp]
  carry:
    switches: [-p, --plan]
    values: [--auto-approve, --compaction, --config, --data-dir, -m, --model, -P, --provider, --thinking]
    lenient: [-m, --model, -P, --provider, --thinking]

confinement:
  homes:
    - paths: [$CLINE_DIR, ~/.cline]
      sessions: [data/sessions/, data/db/]
  settings: [.cline, .clinerules]

provider:
  component: provider.wasm
  capabilities: [binding, journal, history]
  grants:
    prompts: true
    roots:
      - name: sessions
        paths: [$CLINE_SESSION_DATA_DIR, $CLINE_DATA_DIR/sessions, $CLINE_DIR/data/sessions, ~/.cline/data/sessions]
        files: ["*/*.json"]
      - name: tasks
        paths: [$CLINE_DATA_DIR/tasks, $CLINE_DIR/data/tasks, ~/.cline/data/tasks]
        files: ["*/api_conversation_history.json"]

