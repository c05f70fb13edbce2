manifestVersion: 1
id: grok
label: Grok
bin: grok
enabled: true
bundled: true
verified: "1.0.41"

caps:
  promptDelivery: argv
  turnSignal: true
  resume: tile
  supervise: human
  blockedDetection: true

identity:
  distinct: [grok-build]
  ambiguous: [grok]

prompt:
  interrupt: [ctrl+c]
  firstArgs: [--, "{prompt}"]
  guards: {}
  argumentGuards: {"-": " "}
  words: [exit, quit]
  completions: ["@", /]

# Enter would take the first choice, which approves everything from then on.
dialog:
  digits: true
  deny: [ctrl+c]
  tools:
    - {names: [run_terminal_command], does: run}
    - {names: [write, search_replace], does: write}
    - {names: [read_file], does: read}

# Its own frames start in the second or third column, and the text of messages further right.
detect:
  default: idle
  regions:
    last-lines: {kind: tail, n: 4}
    panel: {kind: live, from: [bar, {not: bar}], until: {not: bar}}
    input-box: {kind: live, from: [box-bottom, box-top], until: box-bottom}
    above-input-box: {kind: live, from: [box-bottom, box-top, {regex: '[A-Za-z0-9_]'}], n: 1}
    footer: {kind: live, from: [box-bottom]}
  tests:
    box-top: {regex: '^ {1,2}╭─'}
    box-side: {regex: '^ {1,2}│'}
    box-bottom: {regex: '^ {1,2}╰─'}
    bar: {regex: '^ {1,2}┃'}
    trust-question: {contains: Do you trust}
    on-welcome-screen: {within: {scope: {kind: tail, n: 1}, when: {contains: Grok Build}}}
    cursor-in-box: {within: {scope: {kind: cursor, n: 1}, when: box-side}}
  rules: []
  live:
    - name: permission-dialog
      scope: last-lines
      when: {all: [{not: box-bottom}, bar, {regex: '^ {1,2}\d+/\d+:select'}]}
      dialog: panel
      then: permission
    - name: question-dialog
      scope: last-lines
      when: {all: [{not: box-bottom}, bar, {contains: "Tab:next answer"}]}
      dialog: panel
      then: question
    # Such as one that has lost the focus, and so takes no digit.
    - name: other-dialog
      scope: last-lines
      when: {all: [{not: box-bottom}, bar]}
      dialog: {kind: tail, n: 1}
      then: blocked
    - name: trust-dialog
      when: {all: [{not: box-bottom}, on-welcome-screen, trust-question]}
      dialog: {kind: live, from: [trust-question], until: {contains: "Yes, proceed"}}
      then: permission
    # It comes with an input box, whose first letter would pick a choice.
    - name: sign-in
      when: {all: [on-welcome-screen, {regex: 'Login with.*  l\b'}]}
      then: blocked
    - name: title-asks
      scope: {kind: title}
      when: {line: [{startsWith: ⚠ Action Required}]}
      then: blocked
    - name: picker
      when: {all: [{not: cursor-in-box}, {contains: Esc close}]}
      then: menu
    - name: stop-button
      scope: above-input-box
      when: {contains: "[stop]"}
      then: working
    - name: cancel-hint
      scope: footer
      when: {contains: "Ctrl+c:cancel"}
      then: working
    - name: input-box
      scope: last-lines
      when: box-bottom
      then: idle

input:
  scope: input-box
  skipFirst: 1
  when: {within: {scope: last-lines, when: box-bottom}}
  cursor: true
  prompt: [❯]

commands:
  resume:
    args: [--resume, "{id}"]
  fork:
    args: [--resume, "{id}", --fork-session]
  oneShot:
    readOnly: {args: [--permission-mode, dontAsk, --session-id, "{id}", --single, "{prompt}"]}
    workspace: {args: [--always-approve, --session-id, "{id}", --single, "{prompt}"]}
    full: {args: [--always-approve, --session-id, "{id}", --single, "{prompt}"]}
  acp:
    args: [agent, stdio]
  carry:
    switches: [--always-approve, --disable-web-search, --minimal, --no-plan, --no-subagents]
    values: [--agent, --allow, --deny, --disallowed-tools, -m, --model, --permission-mode, --reasoning-effort, --rules,
             --sandbox, --tools]
    optional: [-c, --continue, --minimal]
    lifting: [--always-approve, --permission-mode=bypassPermissions]
    lenient: [--allow, -m, --model, --reasoning-effort]

confinement:
  homes:
    - paths: [$GROK_HOME, ~/.grok]
      sessions: [sessions/]
      logins: [auth.json]
  settings: [.grok]
  refusals: [cancelled the execution, rejected the execution, denied by]

provider:
  component: provider.wasm
  capabilities: [binding, journal, history, hooks]
  grants:
    roots:
      - name: grok
        paths: [$GROK_HOME, ~/.grok]
        files: [active_sessions.json, "sessions/*/*/{summary.json,usage.json,updates.jsonl,events.jsonl}", sessions/*/*/subagents/*/meta.json]

integration:
  events:
    - {name: SessionStart}
    - {name: UserPromptSubmit}
  install:
    paths: [$GROK_HOME/hooks/hive.json, ~/.grok/hooks/hive.json]
