manifestVersion: 1
id: crush
label: Crush
bin: crush
enabled: true
bundled: true
verified: "0.46.1"

lacks:
  usage: It stores a session's cost, and the tokens of only its last request. `hive usage` names its sessions under `missing`.
  resume: No flag opens a stored session; its own list does, with Ctrl+S.
  fork: It has no such command.
  hooks: It has none.
  acp: It has no ACP mode.

caps:
  promptDelivery: typed
  turnSignal: true
  resume: none
  supervise: human
  blockedDetection: true

identity:
  ambiguous: [crush]
  packages: ["@charmland/crush"]

prompt:
  interrupt: [escape, escape]
  guards: {}
  words: [exit, quit]

dialog:
  next: right
  tools:
    - {names: [bash], does: run}
    - {names: [write, edit, multiedit], does: write}
    - {names: [view], does: read}

# Dialogs float over the messages and the input, and take the cursor away from it.
detect:
  default: idle
  tests:
    # The lines of the input box after its first.
    input-margin: {regex: '^ :::'}
    permission-heading: {containsCS: Permission Required ╱}
    cursor-in-box: {within: {scope: {kind: cursor, n: 1}, when: {line: [{startsWithAny: [">", ":", "!"]}]}}}
  rules: []
  live:
    - name: permission-dialog
      when: {all: [{not: cursor-in-box}, permission-heading]}
      dialog: {kind: live, from: [permission-heading, {contains: ╭─}], until: {contains: ─╯}}
      then: permission
    - name: first-run
      scope: {kind: tail, n: 14}
      when:
        all:
          - not: input-margin
          - any: [{phrase: Would you like to initialize}, {regex: '^ (↑/↓ choose|enter submit)'}]
      then: blocked
    - name: picker
      when: {all: [{not: cursor-in-box}, {any: [{contains: ↑/↓ choose}, {contains: you want to quit?}]}]}
      then: menu
    - name: cancel-hint
      scope: {kind: live, from: [input-margin]}
      when: {regex: '^ esc (cancel|press again)'}
      then: working
    - name: input-box
      when: input-margin
      then: idle

input:
  scope: {kind: live, from: [input-margin, {not: input-margin}], n: 1}
  when: cursor-in-box
  cursor: true
  prompt: [">", "!"]

commands:
  oneShot:
    readOnly: {args: [run, --quiet, --, "{prompt}"]}
    workspace: {args: [run, --quiet, --, "{prompt}"]}
    full: {args: [run, --quiet, --, "{prompt}"]}

confinement:
  homes:
    - paths: [$PWD/.crush]
      sessions: [./]
      except: [commands, crush.json]
    - paths: [$CRUSH_GLOBAL_DATA, $XDG_DATA_HOME/crush, ~/.local/share/crush]
      logins: [projects.json]
  standIns: {crush.json: "{}", .crush.json: "{}"}

# Each project has a database of its own. No folder is searched for them.
provider:
  component: provider.wasm
  capabilities: [binding, journal, history]
  grants:
    prompts: true
    roots:
      - name: crush
        paths: [$CRUSH_GLOBAL_DATA, $XDG_DATA_HOME/crush, ~/.local/share/crush]
        files: [projects.json]
      - name: project
        paths: [$HIVE_REPOSITORY, $PWD]
        databases:
          - {file: "**/crush.db", tables: [sessions, messages]}
      - name: home
        paths: [$HOME]
        databases:
          - {file: "**/crush.db", tables: [sessions, messages]}
