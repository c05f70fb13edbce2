
provider:
  component: provider.wasm
  capabilities: [binding, journal, history]
  # All that the provider may read. Grant patterns, not folders: agents keep secrets beside their sessions.
  grants:
    roots:
      - name: store
        paths: ["~/.{ID}"]
        files: [running/*.json, sessions/*.jsonl]
