manifestVersion: 1
id: kimi
label: Kimi Code
bin: kimi
aliases: [kimi-code]
enabled: true
bundled: true
verified: "2.1.0"

lacks:
  fork: Its `fork` makes a copy and does not open it. Resume the id that it prints.

caps:
  promptDelivery: typed
  turnSignal: true
  resume: tile
  supervise: human
  blockedDetection: true

identity:
  distinct: [kimi-code]
  ambiguous: [kimi]
  packages: [kimi-cli]

prompt:
  guards: {"!": " "}
  argumentGuards: {"-": " "}

dialog:
  digits: true
  tools:
    - {names: [Bash], does: run}
    - {names: [Write, Edit], does: write}
    - {names: [Read], does: read}

# A panel between two ruled lines takes the place of the input box. Both start in the second column.
detect:
  default: idle
  regions:
    panel: {kind: live, from: [ruled-line, ruled-line], until: ruled-line}
    last-edge: {kind: live, from: [{any: [ruled-line, box-bottom]}], n: 1}
    last-box: {kind: live, from: [box-bottom, box-top], until: box-bottom}
    start-of-last-box: {kind: live, from: [box-bottom, box-top], n: 2}
  tests:
    ruled-line: {regex: '^ ───'}
    box-top: {regex: '^ ╭─'}
    box-bottom: {regex: '^ ╰─'}
    trust-question: {regex: '^  Trust this folder\?'}
    spinner: {all: [{helper: hasSpinner}, {regex: '^\s{1,2}\S'}]}
    has-panel: {within: {scope: last-edge, when: ruled-line}}
    has-input-box:
      all:
        - within: {scope: last-edge, when: box-bottom}
        - within: {scope: start-of-last-box, when: {regex: '^ │ [>!]'}}
  rules: []
  live:
    - name: trust-dialog
      scope: panel
      when: {all: [has-panel, trust-question]}
      # Its choices are aligned with their descriptions, and would be misread.
      dialog: {kind: live, from: [trust-question], until: {line: [{startsWithAny: [❯]}]}}
      then: permission
    - name: question-dialog
      scope: {kind: tail, n: 6}
      when: {all: [has-panel, {contains: ↑↓ select}]}
      dialog: panel
      then: question
    - name: permission-dialog
      scope: {kind: tail, n: 6}
      when: {all: [has-panel, {contains: ↑/↓ select}]}
      dialog: panel
      then: permission
    - name: spinner
      scope: {kind: live, from: [spinner]}
      when: box-bottom
      then: working
    - name: picker
      when: has-panel
      then: menu
    - name: input-box
      when: has-input-box
      then: idle

input:
  scope: last-box
  skipFirst: 1
  when: has-input-box
  prompt: [">"]

commands:
  resume:
    args: [--session, "{id}"]
  oneShot:
    readOnly: {args: [--prompt, "{prompt}"]}
    workspace: {args: [--prompt, "{prompt}"]}
    full: {args: [--prompt, "{prompt}"]}
  acp:
    args: [acp]
  carry:
    switches: [--auto, --plan, -y, --yolo]
    values: [--add-dir, -m, --model, --skills-dir]
    optional: [-c, --continue]
    lifting: [--auto, -y, --yolo]
    lenient: [--add-dir, -m, --model]

confinement:
  homes:
    - paths: [$KIMI_CODE_HOME, ~/.kimi-code]
      sessions: [sessions/, credentials/]
      logins: [session_index.jsonl]
  settings: [.kimi-code]

provider:
  component: provider.wasm
  capabilities: [binding, journal, history, hooks]
  grants:
    prompts: true
    roots:
      - name: kimi
        paths: [$KIMI_CODE_HOME, ~/.kimi-code]
        files: [session_index.jsonl, sessions/*/*/state.json, sessions/*/*/agents/*/wire.jsonl]
      - name: kimi-cli
        paths: [$KIMI_SHARE_DIR, ~/.kimi]
        files: [sessions/*/*.jsonl, sessions/*/*/context.jsonl]

integration:
  layout: listed
  events:
    - {name: SessionStart}
    - {name: UserPromptSubmit}
    - {name: PostCompact}
  install:
    paths: [$KIMI_CODE_HOME/config.toml, ~/.kimi-code/config.toml]
