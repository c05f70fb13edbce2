manifestVersion: 1
id: hermes
label: Hermes
bin: hermes
enabled: true
bundled: true
verified: "0.19.0"
note: ACP needs its extra `acp`.

lacks:
  fork: It forks only from inside, with `/branch`.

caps:
  promptDelivery: typed
  turnSignal: true
  resume: tile
  supervise: human
  blockedDetection: true

identity:
  distinct: [hermes-agent, hermes-cli, hermes_cli.main]
  ambiguous: [hermes]
  packages: [hermes-agent]

prompt:
  interrupt: [ctrl+c]
  # A path at the start would become an attachment.
  guards: {/: "Text: ", "~": "Text: ", ./: "Text: "}
  argumentGuards: {"-": " "}

dialog:
  deny: [ctrl+c]
  tools:
    - {names: [terminal], does: run}
    - {names: [write_file, patch], does: write}
    - {names: [read_file], does: read}

# Under the status line and a ruled line, the input line starts with a sign of what it waits for.
detect:
  default: idle
  regions:
    status-and-input: {kind: live, from: [status-line], n: 3}
    panel: {kind: live, from: [status-line, panel-bottom, panel-top], until: panel-bottom}
    above-input: {kind: live, from: [prompt, ruled-line, {regex: '\S'}], n: 1}
  tests:
    status-line: {regex: '^ ⚕ '}
    ruled-line: {regex: '^───'}
    prompt: {regex: '^❯'}
    panel-top: {regex: '^╭─'}
    panel-bottom: {regex: '^╰─'}
  rules: []
  live:
    - name: permission-dialog
      scope: status-and-input
      when: {regex: '^⚠'}
      dialog: panel
      then: permission
    - name: question-dialog
      scope: status-and-input
      when: {regex: '^[?✎]'}
      dialog: panel
      then: question
    - name: secret
      scope: status-and-input
      when: {regex: '^[🔐🔑]'}
      dialog: panel
      then: blocked
    - name: picker
      scope: above-input
      when: panel-bottom
      then: menu
    - name: turn
      scope: status-and-input
      when: {regex: '^⚕'}
      then: working
    - name: prompt
      scope: status-and-input
      when: prompt
      then: idle
    - name: setup
      scope: {kind: cursor, n: 1}
      when: {contains: "[y/n]"}
      then: blocked
    - name: setup-list
      when: {all: [{not: status-line}, {phrase: ENTER/SPACE select}]}
      dialog: {kind: live, from: [{contains: ENTER/SPACE}, {regex: '[A-Za-z0-9_]'}], n: 1}
      then: blocked

input:
  scope: {kind: live, from: [prompt], until: ruled-line}
  when: {within: {scope: status-and-input, when: prompt}}
  cursor: true
  prompt: [❯]

commands:
  resume:
    args: [--resume, "{id}"]
  oneShot:
    readOnly: {args: [--oneshot, "{prompt}"]}
    workspace: {args: [--oneshot, "{prompt}"]}
    full: {args: [--oneshot, "{prompt}"]}
  acp:
    args: [acp]
  carry:
    switches: [--cli, --ignore-rules, --safe-mode, --tui, --yolo]
    values: [-m, --model, -p, --profile, --provider, -s, --skills, -t, --toolsets]
    lifting: [--yolo]
    lenient: [-m, --model, --provider]

confinement:
  homes:
    # SQLite makes and removes files beside the database.
    - paths: [$HERMES_HOME, ~/.hermes]
      sessions: [./]
      except: [.env, SOUL.md, active_profile, agent-hooks, bin, config.yaml, cron, hermes-agent, hooks, memories, node,
               plugins, profiles, scripts, shell-hooks-allowlist.json, skills]
  settings: [.hermes]

provider:
  component: provider.wasm
  capabilities: [binding, journal, history, hooks]
  grants:
    prompts: true
    roots:
      - name: hermes
        paths: [$HERMES_HOME, ~/.hermes]
        files: [logs/agent.log, profiles/*/logs/agent.log, "sessions/{session_*.json,*.jsonl}"]
        databases:
          - {file: state.db, tables: [sessions, messages, session_model_usage]}
          - {file: profiles/*/state.db, tables: [sessions, messages, session_model_usage]}

integration:
  layout: bare
  events:
    - {name: pre_llm_call}
  install:
    paths: [$HERMES_HOME/config.yaml, ~/.hermes/config.yaml]
