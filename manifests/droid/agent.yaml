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
  blockedDetection: true

prompt:
  firstArgs: ["{prompt}"]

identity:
  ambiguous: [droid]
  packages: [droid, "@factory/cli"]

# Not checked against a recording.
detect:
  default: unknown
  scope: {kind: tailNonEmpty, n: 8}
  rules:
    - name: permission-dialog
      scope: {kind: tailNonEmpty, n: 14}
      when:
        seq:
          - {run: " │┃", min: 0}
          - {any: ["> yes, allow", "> no, cancel"]}
        at: start
        ci: true
      then: permission
    - name: dialog-keys
      when:
        all:
          - contains: enter select
          - contains: esc cancel
          - seq:
              - {any: [enter select, esc cancel]}
              # A hint stands apart. In prose a word, a quote or a full stop follows it.
              - &comma {run: ",", min: 0, max: 1}
              - &space {run: space, min: 0, max: 1}
              - &no-prose {notNext: "abcdefghijklmnopqrstuvwxyz.'\"`’”"}
            ci: true
      dialog: {kind: tailNonEmpty, n: 14}
      then: blocked
    - name: interrupt-hint
      when: {seq: [{lit: esc to stop}, *comma, *space, *no-prose], ci: true}
      then: working
