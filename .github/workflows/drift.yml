name: Drift

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  # `rust-version` in Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  newest:
    strategy:
      fail-fast: false
      matrix:
        # Each file in .ci/hosts.
        host: [openclaw, codex, claude-code, opencode, gemini-cli]
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Try the newest release
        run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" .ci/drift ${{ matrix.host }}
