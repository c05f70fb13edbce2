# Signs the agents of the latest release into the branch `catalog`, which any static server can serve.
name: Catalog

on:
  workflow_call:
    secrets:
      HIVE_CATALOG_KEY:
        required: true
      HIVE_KEY_PASSWORD:
        required: false
  # An index expires after 90 days.
  schedule:
    - cron: "43 5 1 * *"
  workflow_dispatch:

permissions:
  contents: write

concurrency: catalog

jobs:
  sign:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - name: Take the latest release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag=$(gh release view --json tagName --jq .tagName)
          git checkout --detach "refs/tags/$tag"
          gh release download "$tag" --pattern '*-x86_64-unknown-linux-gnu.tar.gz' --output - |
            tar -xz --strip-components=1 -C "$RUNNER_TEMP"
      - name: Take the last catalog
        run: |
          if git show-ref --quiet refs/remotes/origin/catalog; then
            git worktree add -B catalog "$RUNNER_TEMP/site" origin/catalog
          else
            git worktree add --orphan -b catalog "$RUNNER_TEMP/site"
          fi
      - run: .ci/publish-catalog "$RUNNER_TEMP/bin/hive" "$RUNNER_TEMP/site"
        env:
          HIVE_CATALOG_KEY: ${{ secrets.HIVE_CATALOG_KEY }}
          HIVE_KEY_PASSWORD: ${{ secrets.HIVE_KEY_PASSWORD }}
      - name: Push it
        working-directory: ${{ runner.temp }}/site
        run: |
          git add --all
          git -c user.name=hive -c user.email=catalog@hive.invalid commit --message 'Sign the catalog'
          git push origin catalog
