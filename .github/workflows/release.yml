name: Release

on:
  push:
    tags: ["v*"]
  # A trial, which publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  # Each on its own kind of machine, since packing runs the binary. Nothing comes from a cache.
  archive:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/rust
      - if: runner.os == 'Linux'
        run: |
          python3 -m venv target/zig
          target/zig/bin/pip install -r .ci/zig.txt
          echo "$PWD/target/zig/bin" >> "$GITHUB_PATH"
      - if: runner.os == 'macOS'
        run: brew install gnu-tar
      - run: cargo xtask dist
      - name: Compare the version with the tag
        if: github.event_name == 'push'
        run: ls target/dist/hive-"${GITHUB_REF_NAME#v}"-*.tar.gz
      - run: .ci/try-demo target/dist/*.tar.gz
      - name: Run the demo on the oldest glibc
        if: runner.os == 'Linux'
        run: >-
          docker run --rm --init -v "$PWD/.ci:/ci:ro" -v "$PWD/target/dist:/dist:ro" almalinux:8
          sh -c 'dnf install -y git-core gzip tar && /ci/try-demo /dist/*.tar.gz'
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.runner }}
          path: target/dist/*.tar.gz*
          if-no-files-found: error

  install:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/rust
      - run: cargo install --locked --git "file://$PWD" --root "$RUNNER_TEMP/prefix"
      - run: .ci/try-demo "$RUNNER_TEMP/prefix"

  publish:
    if: github.event_name == 'push'
    needs: [test, archive, install]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: archive-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes hive-*.tar.gz*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

  catalog:
    needs: publish
    uses: ./.github/workflows/catalog.yml
    permissions:
      contents: write
    secrets:
      HIVE_CATALOG_KEY: ${{ secrets.HIVE_CATALOG_KEY }}
      HIVE_KEY_PASSWORD: ${{ secrets.HIVE_KEY_PASSWORD }}
