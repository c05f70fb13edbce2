manifestVersion: 1
id: amp
label: Amp
bin: amp
enabled: true

caps:
  promptDelivery: typed
  turnSignal: false
  resume: none
  supervise: human
  blockedDetection: true

identity:
  distinct: [amp-local]
  ambiguous: [amp]
  packages: ["@ampcode/cli", "@sourcegraph/amp"]

# Not checked against a recording.
detect:
  default: unknown
  scope: {kind: tailNonEmpty, n: 8}
  rules:
    - name: title-asks
      scope: {kind: title}
      when: {containsCS: "Plugin confirmation needed"}
      then: blocked
    - name: approval
      scope: {kind: tailNonEmpty, n: 14}
      when:
        seq:
          - {any: [waiting for approval, "run this command?"]}
          # A hint stands apart. In prose a word, a quote or a full stop follows it.
          - &comma {run: ",", min: 0, max: 1}
          - &space {run: space, min: 0, max: 1}
          - &no-prose {notNext: "abcdefghijklmnopqrstuvwxyz.'\"`’”"}
        ci: true
      then: permission
    - name: edit-approval
      scope: {kind: tailNonEmpty, n: 14}
      when:
        seq:
          - {run: " │┃║╭┌─━>❯›△⚠", min: 0, max: 200}
          - {lit: "allow editing file:"}
        at: start
        ci: true
      then: permission
    - name: interrupt-hint
      when: {seq: [{lit: esc to cancel}, *comma, *space, *no-prose], ci: true}
      then: working
    - name: title-spinner
      scope: {kind: title}
      when: {helper: hasSpinner}
      then: working
