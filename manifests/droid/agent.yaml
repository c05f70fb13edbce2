manifestVersion: 1
id: droid
label: Droid
bin: droid
enabled: true

caps:
  promptDelivery: argv
  turnSignal: false
  resume: none
  supervise: human
  blockedDetection: false

prompt:
  firstArgs: ["{prompt}"]

identity:
  ambiguous: [droid]
  packages: [droid, "@factory/cli"]

# As the public ACP registry has it.
commands:
  acp:
    args: [exec, --output-format, acp-daemon]
  acpUntried: true

# Not checked against a recording.
detect:
  default: unknown
  scope: {kind: tailNonEmpty, n: 8}
  rules:
    - name: permission-dialog
      scope: {kind: tailNonEmpty, n: 14}
      when: {regex: '(?i)^[ │┃]*> (yes, allow|no, cancel)'}
      then: permission
    - name: dialog-keys
      when:
        all:
          - contains: enter select
          - contains: esc cancel
          - hint: [enter select, esc cancel]
      dialog: {kind: tailNonEmpty, n: 14}
      then: blocked
    - name: interrupt-hint
      when: {hint: esc to stop}
      then: working
