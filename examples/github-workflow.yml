# Copy to .github/workflows/lanediff.yml. It expects a runner of your own that has lanediff installed and
# tonight's LLVM in /opt/llvm-nightly, and a config such as own-compiler.toml as ci/nightly.toml.
name: lanediff

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# One night at a time, since each builds on the history of the last.
concurrency: lanediff-nightly

env:
  LLVM_BUILD: /opt/llvm-nightly

jobs:
  shard:
    runs-on: [self-hosted, linux]
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # The merge gives the verdict, and fails if a shard left no file.
      - run: lanediff nightly ci/nightly.toml --shard ${{ matrix.index }}/4 --json shard-${{ matrix.index }}.json
        continue-on-error: true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.index }}
          path: shard-${{ matrix.index }}.json
          if-no-files-found: error

  night:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      # GitHub drops a cache that a week has not used, and the history then starts again at night 1. To rule that
      # out, give --folder a lasting place on the runner in place of the two cache steps.
      - uses: actions/cache/restore@v4
        with:
          path: nights/history.sqlite
          key: lanediff-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: lanediff-history-
      - run: lanediff merge shard-*.json --nightly ci/nightly.toml --folder nights --markdown "$GITHUB_STEP_SUMMARY"
      # A night that fails belongs in the history too.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: nights/history.sqlite
          key: lanediff-history-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: lanediff-report
          path: nights
