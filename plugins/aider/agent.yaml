manifestVersion: 1
id: aider
label: Aider
bin: aider
enabled: true
bundled: true
verified: "0.86.2"
note: It keeps one history file in each project and no list of them, so its sessions are found only from their project. A resume restores all of that file. A one-shot run edits files, and runs no command.

lacks:
  usage: It stores only rounded estimates of its tokens. `hive usage` names its sessions under `missing`.
  fork: It has no such command.
  hooks: It has none.
  acp: It has no ACP mode.

caps:
  promptDelivery: typed
  turnSignal: true
  resume: cwd
  supervise: human
  blockedDetection: true

identity:
  distinct: [aider]
  packages: [aider-chat]

prompt:
  interrupt: [ctrl+c]
  guards: {"!": " ", "/": " "}
  argumentGuards: {"!": " ", "/": " ", "-": " "}

dialog:
  deny: ["n", enter]
  picks: {"Yes": ["y", enter], "No": ["n", enter], All: [a, enter], Skip: [s, enter], Don: [d, enter]}

# Entered prompts and answered questions stay on the screen, so only the cursor tells which line is live.
detect:
  default: idle
  regions:
    cursor-line: {kind: cursor, n: 1}
  tests:
    # Such as ">" and "architect>".
    prompt: {regex: '^[a-z -]{0,24}>(\s|$)'}
  rules: []
  live:
    - name: prompt
      scope: cursor-line
      when: prompt
      then: idle
    - name: question
      scope: {kind: cursor, n: 3}
      when:
        all:
          - phrase: (Y)es/(N)o
          - within: {scope: cursor-line, when: {any: [{contains: "]:"}, {line: [{startsWith: ":"}]}]}}
      dialog: {kind: live, from: [{regex: '^(───|Tokens: )'}]}
      then: permission
    # A reply streams with no sign of work. A long one pushes its prompt off the screen.
    - name: prompt-entered
      when:
        any:
          - prompt
          - within: {scope: {kind: bottom, n: 5}, when: {regex: '\S'}}
      then: working

input:
  scope: {kind: live, from: [prompt, {not: prompt}], until: {not: prompt}}
  skipFirst: 1
  when: {within: {scope: cursor-line, when: prompt}}
  prompt: [">", ask>, architect>, context>, help>, diff>, diff-fenced>, udiff>, patch>, whole>]

commands:
  resume:
    args: [--restore-chat-history]
  oneShot:
    readOnly: {args: [--chat-mode, ask, --no-pretty, --message, "{prompt}"]}
    workspace: {args: [--yes-always, --no-pretty, --message, "{prompt}"]}
    full: {args: [--yes-always, --no-pretty, --message, "{prompt}"]}
  carry:
    switches: [--architect, --dry-run, --no-auto-commits, --no-git, --no-gitignore, --yes-always]
    values: [--chat-mode, --config, --edit-format, --editor-model, --model, --read, --weak-model]
    lifting: [--yes-always]
    lenient: [--editor-model, --model, --weak-model]

confinement:
  homes:
    - paths: [~/.aider]
  standIns: {.aider.conf.yml: "{}"}

provider:
  component: provider.wasm
  capabilities: [binding, journal, history]
  grants:
    prompts: true
    roots:
      - name: project
        paths: [$HIVE_REPOSITORY, $PWD]
        files: [.aider.chat.history.md, .aider.input.history]
