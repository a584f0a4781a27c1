name: test
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
env:
  RUSTUP_TOOLCHAIN: "1.95"
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --target wasm32-unknown-unknown
      - run: cargo xtask dist --check
      - run: cargo xtask test
      - run: cargo check --locked --no-default-features --features cuda-12

  portable:
    strategy:
      fail-fast: false
      matrix:
        # macOS 15 runs on Arm.
        os: [macos-15, windows-2025, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo xtask portable
