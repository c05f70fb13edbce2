manifestVersion: 1
id: kilo
label: Kilo Code
bin: kilo
aliases: [kilocode]
enabled: true
bundled: true
verified: "7.7.9"

caps:
  promptDelivery: argv
  turnSignal: true
  resume: tile
  supervise: broker
  blockedDetection: true

identity:
  distinct: [kilocode]
  ambiguous: [kilo]
  packages: ["@kilocode/cli"]

prompt:
  interrupt: [escape, escape]
  firstArgs: [--prompt, "{prompt}"]
  guards: {}
  argumentGuards: {"-": " "}
  words: [exit, quit, ":q"]

dialog:
  optIn: true
  digits: true
  next: right
  afterDeny: △ Reject permission
  words: [Type your own answer]
  tools:
    - {names: [bash], does: run}
    - {names: [edit, write], does: write}
    - {names: [read], does: read}
  userRules:
    form: table
    from: [$KILO_PERMISSION, $KILO_CONFIG, $KILO_CONFIG_CONTENT, $XDG_CONFIG_HOME/kilo/kilo.json,
           $XDG_CONFIG_HOME/kilo/kilo.jsonc, ~/.config/kilo/kilo.json, ~/.config/kilo/kilo.jsonc, kilo.json, kilo.jsonc,
           .kilo/kilo.json, .kilo/kilo.jsonc]
  guarded: [kilo.json, kilo.jsonc]

# A dialog takes the place of the input box, and has no foot.
detect:
  default: idle
  regions:
    from-last-edge: {kind: live, from: [{line: [{startsWithAny: [┃, ╹]}]}]}
    panel: {kind: live, from: [bar, {not: bar}], until: {not: bar}}
    footer: {kind: live, from: [foot], n: 3}
    input-box: {kind: live, from: [foot, {not: {line: [{startsWith: ┃}]}}], until: foot}
  tests:
    bar: {regex: '^  ┃'}
    foot: {line: [{startsWith: ╹▀}]}
    has-input-box: {within: {scope: from-last-edge, when: foot}}
  rules: []
  live:
    - name: rejection-note
      scope: panel
      when:
        all:
          - not: has-input-box
          - regex: '^  ┃  △ Reject permission'
          - phrase: enter confirm esc cancel
      then: blocked
    - name: question-dialog
      scope: {kind: tail, n: 6}
      when: {all: [{not: has-input-box}, bar, {phrase: esc dismiss}]}
      dialog: panel
      then: question
    - name: permission-dialog
      scope: {kind: tail, n: 6}
      when: {all: [{not: has-input-box}, bar, {phrase: enter confirm}]}
      dialog: panel
      then: permission
    # A picker floats over the messages, and has the cursor in its search field.
    - name: picker
      scope: {kind: cursor, n: 3}
      when: {all: [{regex: ' {12}esc\b'}, {contains: "    Search"}]}
      then: menu
    - name: interrupt-hint
      scope: footer
      when:
        all:
          - has-input-box
          - any: [{phrase: esc interrupt}, {phrase: again to interrupt}, {line: [{startsWithAny: [■, ⬝]}]}]
      then: working
    - name: input-box
      when: has-input-box
      then: idle

input:
  scope: input-box
  skipFirst: 1
  # The names of the agent and the model.
  skipLast: 1
  when: has-input-box
  cursor: true

# Its daemon would run the session and its tools outside the pane.
env: {KILO_NO_DAEMON: "1"}

commands:
  resume:
    args: [--session, "{id}"]
  fork:
    args: [--session, "{id}", --fork]
  oneShot:
    readOnly:
      args: [run, --, "{prompt}"]
      env: {KILO_PERMISSION: '{"edit":"deny","bash":"deny"}'}
    workspace:
      args: [run, --, "{prompt}"]
      env: {KILO_PERMISSION: '{"edit":"allow","bash":"allow","external_directory":"deny"}'}
    full:
      args: [run, --auto, --, "{prompt}"]
  acp:
    args: [acp]
  carry:
    switches: [--auto, --mini, --no-replay, --pure]
    values: [--agent, --log-level, -m, --model]
    optional: [-c, --continue, --log-level, --mini, --no-replay, --print-logs, --prompt, -s]
    lifting: [--auto]
    lenient: [--agent=code, -m, --model]

confinement:
  homes:
    # SQLite makes and removes files beside the database.
    - paths: [$XDG_DATA_HOME/kilo, ~/.local/share/kilo]
      sessions: [./]
      except: [bin, worktree]
    - paths: [$XDG_DATA_HOME/kilo/snapshot, ~/.local/share/kilo/snapshot]
    - paths: [$XDG_CONFIG_HOME/kilo, ~/.config/kilo]
    - paths: [$XDG_STATE_HOME/kilo, ~/.local/state/kilo]
    # Each prompt fails if it cannot write here.
    - paths: [$XDG_STATE_HOME/kilo-sandbox-policy, ~/.local/state/kilo-sandbox-policy]
    - paths: [$XDG_CACHE_HOME/kilo, ~/.cache/kilo]
  settings: [.kilo, .kilocode]
  standIns:
    kilo.json: '{"$schema": "https://app.kilo.ai/config.json"}'
    kilo.jsonc: '{"$schema": "https://app.kilo.ai/config.json"}'
    .kilo/.gitignore: "*"
    .kilocode/.gitignore: "*"
  refusals: [unavailable tool, rejected permission, prevents you from using]

# Kilo Code is a fork of OpenCode, with the same tables and plugins, so the component and the script are that one's.
provider:
  component: provider.wasm
  capabilities: [binding, journal, history, hooks]
  grants:
    roots:
      - name: opencode
        paths: [$XDG_DATA_HOME/kilo, ~/.local/share/kilo]
        files: [storage/session/*/*.json, storage/message/*/*.json, storage/part/*/*.json]
        databases:
          - {file: "*.db", tables: [session, message, part]}
      - name: named
        paths: [$XDG_DATA_HOME/kilo, ~/.local/share/kilo]
        databases:
          - {file: $KILO_DB, tables: [session, message, part]}

integration:
  env:
    KILO_CONFIG_CONTENT: '{"plugin": ["{folderUrl}/hive.ts"]}'
  files:
    hive.ts: 0f96857740bbd996fb842d07846e4de7610e91f500cfc4108ffaf25a3ad0473e
  shells: true
  install:
    paths: [$XDG_CONFIG_HOME/kilo/plugins/hive.ts, ~/.config/kilo/plugins/hive.ts]
    script: hive.ts
