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
  blockedDetection: false

prompt:
  firstArgs: ["{prompt}"]

identity:
  distinct: [cursor-agent]

# As the public ACP registry has it.
commands:
  acp:
    args: [acp]
  acpUntried: true

# Not checked against a recording.
detect:
  default: unknown
  scope: {kind: tailNonEmpty, n: 8}
  rules:
    - name: command-approval
      when: {hint: ["run (once) (y)", "skip (esc or n)"]}
      dialog: {kind: tailNonEmpty, n: 14}
      then: permission
    - name: write-approval
      when:
        all:
          - hint: "proceed (y)"
          - within:
              scope: {kind: tailNonEmpty, n: 14}
              when: {contains: "write to this file?"}
      dialog: {kind: tailNonEmpty, n: 14}
      then: permission
    - name: interrupt-hint
      when: {hint: "ctrl+c to stop"}
      then: working
    - name: spinner
      when: {line: [{gerundAfterPrefix: [⬡, ⬢]}]}
      then: working
