# Every key is described in hive's docs/reference/manifest.md.
manifestVersion: 1
id: "{ID}"
# The name that people see.
label: "{ID}"
# The program's name on PATH, never a path.
bin: "{ID}"
# Without this, the agent is recognised but cannot be spawned.
enabled: true

caps:
  # How a first prompt arrives: typed, or argv for the last argument.
  promptDelivery: typed
  # Collecting replies and resuming sessions need a provider.
  turnSignal: false
  resume: none
  # Who answers permission prompts: human, or none if it never asks.
  supervise: human
  # The rules below can tell when it waits for a person.
  blockedDetection: true

# options:
#   - {id: model, label: Model, flag: --model}

# The phrases are examples: replace them with what your agent draws. The first rule that matches decides, so
# dialogs come first.
detect:
  default: idle
  # Only the last lines, so that old dialogs and quoted hints do not count.
  scope: {kind: tail, n: 4}
  rules:
    - name: dialog
      when: {contains: "(y/n)"}
      then: blocked
    - name: busy
      when: {contains: "esc to interrupt"}
      then: working
