name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # .ci/run installs Debian's packages, and the tests of access levels make namespaces.
    container:
      image: rust:trixie
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: ./.github/actions/rust
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    env:
      CARGO_INCREMENTAL: "0"
      RUST_TEST_THREADS: "3"
      # The usual one is so long that a socket in a test's home would not fit its address.
      TMPDIR: /private/tmp
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/rust
      - run: brew install coreutils findutils gnu-sed util-linux
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      # Without CI, a test that lacks a program says so and is skipped. On Linux, none may be.
      - run: env -u CI cargo test --workspace --locked --no-fail-fast
