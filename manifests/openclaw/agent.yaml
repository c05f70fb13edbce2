manifestVersion: 1
id: openclaw
label: OpenClaw
bin: openclaw
enabled: true
note: Nothing is known of its screens, so its status is unknown.

caps:
  promptDelivery: typed
  turnSignal: false
  resume: none
  supervise: human
  blockedDetection: false

identity:
  distinct: [openclaw]
  packages: [openclaw]

# As the public ACP registry has it.
commands:
  acp:
    args: [acp]
  acpUntried: true

detect:
  default: unknown
  rules: []
