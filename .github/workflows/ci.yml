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

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu, because a binary needs the glibc that it was built with.
          - { platform: linux-x64, os: ubuntu-22.04 }
          - { platform: linux-arm64, os: ubuntu-22.04-arm }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: win32-x64, os: windows-2025 }
    name: build (${{ matrix.platform }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      # Not every Windows machine has the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - name: Build the addon, and load it
        run: |
          node bindings/node/scripts/build.js
          node --eval "require('./').info()"
      - name: Build the wheel
        run: |
          python -m pip install build==1.6.1
          python -m build --wheel --outdir dist bindings/python
      - name: Give the wheel its manylinux tag
        if: runner.os == 'Linux'
        run: |
          python -m pip install auditwheel==6.8.2 patchelf==0.19.3.0
          mv dist untagged
          auditwheel repair --wheel-dir dist untagged/*.whl
      - name: Install the wheel, and load it
        run: |
          python -m pip install --no-index dist/*.whl
          python -P -c "import session_delete; session_delete.info()"
          sessdel --version

      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.platform }}
          path: bindings/node/prebuilds/session_delete.${{ matrix.platform }}.node
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.platform }}
          path: dist/*.whl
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
          path: bindings/node/prebuilds
      - uses: actions/download-artifact@v4
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist

      - name: Pack the npm package
        run: SESSION_DELETE_PREBUILT=1 npm pack --pack-destination dist
      - name: Pack the DeepSeek Harness plugin
        run: |
          npm --prefix bindings/dsh run build -- --addons "$PWD/bindings/node/prebuilds"
          cp bindings/dsh/dist/*.tgz dist
      - name: Check that each tarball has all five addons
        run: |
          for tarball in dist/*.tgz; do
            test "$(tar -tf "$tarball" | grep -c '\.node$')" = 5
          done

      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
          if-no-files-found: error
