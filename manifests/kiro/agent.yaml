manifestVersion: 1
id: kiro
label: Kiro
bin: kiro-cli
aliases: [kiro-cli]
enabled: true

caps:
  promptDelivery: typed
  turnSignal: false
  resume: none
  supervise: human
  blockedDetection: false

identity:
  distinct: [kiro-cli, kiro]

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
    - name: permission-dialog
      when:
        all:
          - hint: "yes, single permission"
          - within:
              scope: {kind: tailNonEmpty, n: 14}
              when: {contains: requires approval}
      dialog: {kind: tailNonEmpty, n: 14}
      then: permission
    - name: subagent-approval
      when: {hint: pending from subagents}
      dialog: {kind: tailNonEmpty, n: 14}
      then: permission
    - name: working
      when: {hint: kiro is working}
      then: working
    - name: tool
      when:
        all:
          - hint: esc to cancel
          - line: [{startsWithAny: [◔, ◑, ◕, ●]}]
      then: working
