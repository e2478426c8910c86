# The parts of .ci/run that need nothing but a clone. The others read the corpus.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.part }} (Rust ${{ matrix.rust }})
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          # Each release of clippy brings new lints, so this one is pinned.
          - { part: lint, rust: "1.95" }
          - { part: test, rust: stable }
          # The oldest that Cargo.toml allows.
          - { part: test, rust: "1.88" }
          - { part: package, rust: stable }
          - { part: python, rust: stable }
    env:
      RUSTUP_TOOLCHAIN: ${{ matrix.rust }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run ${{ matrix.part }}
