manifestVersion: 1
id: mistral-vibe
label: Mistral Vibe
bin: vibe
aliases: [vibe]
enabled: true
bundled: true
verified: "3.0.3"
note: It stores only a session's sum of tokens, so `hive usage` gives that to one day. A `save_dir` in its settings is not followed.

lacks:
  fork: It forks only from inside, with `/branch`.

caps:
  promptDelivery: argv
  turnSignal: true
  resume: tile
  supervise: human
  blockedDetection: true

identity:
  distinct: [mistral-vibe, vibe-rs]
  ambiguous: [vibe]
  packages: [mistral-vibe]

prompt:
  firstArgs: [--, "{prompt}"]
  guards: {"!": " ", "&": " "}
  argumentGuards: {"-": " "}
  words: [exit, quit, ":q", ":quit"]

dialog:
  digits: true
  tools:
    - {names: [bash, file_system.bash], does: run}
    - {names: [file_system.write_file, file_system.search_replace, file_system.edit], does: write}
    - {names: [file_system.read_file], does: read}

# The line above the footer closes the input box or a panel. The text of messages starts in the third column.
detect:
  default: idle
  regions:
    last-lines: {kind: tail, n: 2}
    panel: {kind: live, from: [panel-bottom, panel-top], until: panel-bottom}
    spinner-line: {kind: live, from: [spinner], n: 1}
  tests:
    ruled-line: {regex: '^───'}
    panel-top: {regex: '^┌─'}
    panel-bottom: {regex: '^└─'}
    spinner: {all: [{line: [{startsWithAny: [braille]}, {contains: …}]}, {regex: '^\s?\S'}]}
    trust-choices: {contains: Don't trust}
    has-panel: {within: {scope: last-lines, when: panel-bottom}}
    has-input-box: {within: {scope: last-lines, when: ruled-line}}
  rules: []
  live:
    - name: permission-dialog
      when:
        all:
          - has-panel
          - within: {scope: {kind: tail, n: 5}, when: {phrase: Esc reject}}
      dialog: panel
      then: permission
    - name: question-dialog
      when:
        all:
          - has-panel
          - any:
              - within: {scope: spinner-line, when: {contains: input required}}
              - within: {scope: {kind: title}, when: {line: [{startsWith: "? "}]}}
      dialog: panel
      then: question
    - name: picker
      when: has-panel
      then: menu
    - name: trust-dialog
      when: {all: [{not: has-input-box}, trust-choices]}
      # Its choices share a line, and would be misread.
      dialog: {kind: live, from: [trust-choices, {contains: ╭─}], until: trust-choices}
      then: permission
    - name: first-run
      when: {all: [{not: has-input-box}, {any: [{phrase: Welcome to Mistral Vibe}, {contains: jk navigate}]}]}
      then: blocked
    - name: spinner
      scope: spinner-line
      when: {contains: … (}
      then: working
    # A notice can cover the spinner.
    - name: title-busy
      scope: {kind: title}
      when: {line: [{startsWith: ">> "}]}
      then: working
    - name: input-box
      when: has-input-box
      then: idle

input:
  scope: {kind: live, from: [ruled-line, ruled-line], until: ruled-line}
  skipFirst: 1
  when: {all: [has-input-box, {not: {within: {scope: spinner-line, when: {contains: Initializing}}}}]}
  prompt: [">"]

commands:
  resume:
    args: [--resume, "{id}"]
  oneShot:
    readOnly: {args: [--agent, ask, --prompt, "{prompt}"]}
    workspace: {args: [--auto-approve, --prompt, "{prompt}"]}
    full: {args: [--auto-approve, --prompt, "{prompt}"]}
  acp:
    args: []
  acpBin: vibe-acp
  carry:
    switches: [--auto-approve, --smart-approve, --trust, --yolo]
    values: [--add-dir, --agent, --disabled-tools, --enabled-tools]
    optional: [-c, --continue]
    lifting: [--agent=auto-approve, --auto-approve, --yolo]
    lenient: [--add-dir, --trust]

confinement:
  homes:
    - paths: [$VIBE_HOME, ~/.vibe]
      sessions: [logs/session/]
    - paths: [$VIBE_HOME/logs/session/plugins, ~/.vibe/logs/session/plugins]
  settings: [.vibe]
  refusals: [denied by]

provider:
  component: provider.wasm
  capabilities: [binding, journal, history, hooks]
  grants:
    roots:
      - name: vibe
        paths: [$VIBE_HOME/logs/session, ~/.vibe/logs/session]
        files: [active/*.lock.json, "unified/*/{CURRENT,meta.json}", "unified/*/{chunks,journal}/*",
                unified/*/generations/*/*.json, "*/{meta.json,messages.jsonl}",
                "*/agents/*/{meta.json,messages.jsonl}", "*_*.json"]

integration:
  layout: named
  events:
    - {name: post_agent}
  install:
    paths: [$VIBE_HOME/hooks.toml, ~/.vibe/hooks.toml]
