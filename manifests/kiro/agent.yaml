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
  blockedDetection: true

identity:
  distinct: [kiro-cli, kiro]

# Not checked against a recording.
detect:
  default: unknown
  scope: {kind: tailNonEmpty, n: 8}
  rules:
    - name: permission-dialog
      when:
        all:
          - seq:
              - {lit: "yes, single permission"}
              # A hint stands apart. In prose a word, a quote or a full stop follows it.
              - &comma {run: ",", min: 0, max: 1}
              - &space {run: space, min: 0, max: 1}
              - &no-prose {notNext: "abcdefghijklmnopqrstuvwxyz.'\"`’”"}
            ci: true
          - within:
              scope: {kind: tailNonEmpty, n: 14}
              when: {contains: requires approval}
      dialog: {kind: tailNonEmpty, n: 14}
      then: permission
    - name: subagent-approval
      when: {seq: [{lit: pending from subagents}, *comma, *space, *no-prose], ci: true}
      dialog: {kind: tailNonEmpty, n: 14}
      then: permission
    - name: working
      when: {seq: [{lit: kiro is working}, *comma, *space, *no-prose], ci: true}
      then: working
    - name: tool
      when:
        all:
          - {seq: [{lit: esc to cancel}, *comma, *space, *no-prose], ci: true}
          - line: [{startsWithAny: [◔, ◑, ◕, ●]}]
      then: working
