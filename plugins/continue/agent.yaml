manifestVersion: 1
id: continue
label: Continue
bin: cn
enabled: true
bundled: true
verified: "1.5.47"
note: Any program named cn is taken for it. A prompt that ends in a backslash cannot be typed into it. A session that is resumed goes on under a new id.

lacks:
  failures: It stores nothing of a turn that fails, so that reads as interrupted.
  hooks: It reads settings for hooks, and runs none of them.
  acp: It has no ACP mode.

caps:
  promptDelivery: typed
  turnSignal: true
  resume: tile
  supervise: human
  blockedDetection: true

identity:
  ambiguous: [cn]
  packages: ["@continuedev/cli"]

prompt:
  lineFeeds: true
  argumentGuards: {"!": "Text: ", "-": " "}

dialog:
  tools:
    - {names: [Bash], does: run}
    - {names: [Write, Edit, MultiEdit], does: write}
    - {names: [Read], does: read}

# The last box is the input or a dialog. The text of messages never starts in the first column.
detect:
  default: idle
  regions:
    last-box: {kind: live, from: [box-bottom, box-top], until: box-bottom}
    start-of-last-box: {kind: live, from: [box-bottom, box-top], n: 2}
    above-last-box: {kind: live, from: [box-bottom, box-top, {regex: '\S'}], n: 1}
  tests:
    box-top: {regex: '^╭─'}
    box-bottom: {regex: '^╰─'}
    has-input-box: {within: {scope: start-of-last-box, when: {regex: '^│ ●'}}}
  rules: []
  live:
    - name: permission-dialog
      scope: {kind: tail, n: 8}
      when: {all: [{not: has-input-box}, {regex: '^│.*\(shift\+tab\)'}, box-bottom]}
      dialog: last-box
      then: permission
    - name: picker
      scope: {kind: tail, n: 5}
      when: {all: [{not: has-input-box}, box-bottom, {phrase: to navigate}]}
      then: menu
    - name: question-dialog
      scope: {kind: tail, n: 5}
      when: {all: [{not: has-input-box}, box-bottom, {phrase: Enter select}]}
      dialog: last-box
      then: question
    - name: sign-in
      scope: {kind: cursor, n: 1}
      when: {line: [{startsWith: Enter your}, {contains: "API key:"}]}
      then: blocked
    - name: interrupt-hint
      scope: above-last-box
      when: {regex: '^ \S.*esc to interrupt'}
      then: working
    - name: input-box
      when: has-input-box
      then: idle

input:
  scope: last-box
  skipFirst: 1
  when: has-input-box
  prompt: [●]
  placeholders: ["Ask anything, @ for context"]
  ignore: [▋]

commands:
  # Its own `--resume` takes the newest session of any folder.
  resume:
    args: [--fork, "{id}"]
  fork:
    args: [--fork, "{id}"]
  oneShot:
    readOnly: {args: [--print, --readonly, "{prompt}"]}
    workspace: {args: [--print, --auto, "{prompt}"]}
    full: {args: [--print, --auto, "{prompt}"]}
  carry:
    switches: [--auto, --readonly]
    values: [--agent, --allow, --ask, --config, --exclude, --mcp, --model, --rule]
    lifting: [--auto]
    lenient: [--allow, --model]

confinement:
  homes:
    - paths: [$CONTINUE_GLOBAL_DIR, ~/.continue]
      sessions: [sessions/]
  settings: [.continue]

provider:
  component: provider.wasm
  capabilities: [binding, journal, history]
  grants:
    prompts: true
    roots:
      - name: continue
        paths: [$CONTINUE_GLOBAL_DIR, ~/.continue]
        files: [sessions/*.json]
