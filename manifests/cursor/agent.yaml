manifestVersion: 1
id: cursor
label: Cursor Agent
bin: cursor-agent
aliases: [cursor-agent]
enabled: true
note: The program named cursor opens the editor, and is not taken for this agent.

caps:
  promptDelivery: argv
  turnSignal: false
  resume: none
  supervise: human
  blockedDetection: true

prompt:
  firstArgs: ["{prompt}"]

identity:
  distinct: [cursor-agent]

# Not checked against a recording.
detect:
  default: unknown
  scope: {kind: tailNonEmpty, n: 8}
  rules:
    - name: command-approval
      when:
        seq:
          - {any: ["run (once) (y)", "skip (esc or n)"]}
          # A hint stands apart. In prose a word, a quote or a full stop follows it.
          - &comma {run: ",", min: 0, max: 1}
          - &space {run: space, min: 0, max: 1}
          - &no-prose {notNext: "abcdefghijklmnopqrstuvwxyz.'\"`’”"}
        ci: true
      dialog: {kind: tailNonEmpty, n: 14}
      then: permission
    - name: write-approval
      when:
        all:
          - {seq: [{lit: "proceed (y)"}, *comma, *space, *no-prose], ci: true}
          - within:
              scope: {kind: tailNonEmpty, n: 14}
              when: {contains: "write to this file?"}
      dialog: {kind: tailNonEmpty, n: 14}
      then: permission
    - name: interrupt-hint
      when: {seq: [{lit: "ctrl+c to stop"}, *comma, *space, *no-prose], ci: true}
      then: working
    - name: spinner
      when: {line: [{gerundAfterPrefix: [⬡, ⬢]}]}
      then: working
