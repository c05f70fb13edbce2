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
  blockedDetection: false

identity:
  distinct: [amp-local]
  ambiguous: [amp]
  packages: ["@ampcode/cli", "@sourcegraph/amp"]

# As the public ACP registry has it.
commands:
  acpBin: amp-acp
  acpUntried: true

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
      when: {hint: [waiting for approval, "run this command?"]}
      then: permission
    - name: edit-approval
      scope: {kind: tailNonEmpty, n: 14}
      when: {regex: '(?i)^[ │┃║╭┌─━>❯›△⚠]*allow editing file:'}
      then: permission
    - name: interrupt-hint
      when: {hint: esc to cancel}
      then: working
    - name: title-spinner
      scope: {kind: title}
      when: {helper: hasSpinner}
      then: working
