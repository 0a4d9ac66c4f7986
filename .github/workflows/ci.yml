name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # `rust-version` in Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: tests/run
      - name: Run the test that needs an administrator
        if: runner.os == 'Windows'
        run: |
          source .ci/tools.sh
          run_ignored windows::a_home_on_a_network_share

  semver:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/semver

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, os: ubuntu-24.04 }
          - { platform: linux-arm64, os: ubuntu-24.04-arm }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: win32-x64, os: windows-2025 }
          - { platform: win32-arm64, os: windows-11-arm }
    name: build (${{ matrix.platform }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - run: .ci/release
      - name: Load the addon and the wheel, and run the program
        run: |
          node --eval "require('./').info()"
          python -m pip install --no-index target/dist/*.whl
          python -P -c "import session_delete; session_delete.info()"
          sessdel demo

      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.platform }}
          path: bindings/node/prebuilds/session_delete.${{ matrix.platform }}.node
          if-no-files-found: error
      # Without the two packages that have this platform's addon only.
      - uses: actions/upload-artifact@v4
        with:
          name: files-${{ matrix.platform }}
          path: |
            target/dist
            !target/dist/*.tgz
          if-no-files-found: error

  assemble:
    needs: [test, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          pattern: addon-*
          merge-multiple: true
          path: target/addons
      - run: .ci/release --addons target/addons
      - uses: actions/download-artifact@v4
        with:
          pattern: files-*
          merge-multiple: true
          path: target/dist

      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/dist
          if-no-files-found: error
