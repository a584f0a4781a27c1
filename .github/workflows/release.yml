# A tag such as v0.2.0 makes a draft release. A run by hand only builds its files.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
env:
  RUSTUP_TOOLCHAIN: "1.95"
defaults:
  run:
    shell: bash
jobs:
  test:
    uses: ./.github/workflows/test.yml

  binary:
    strategy:
      matrix:
        # Linux's are built on the oldest system that they are to run on. JetPack 6 is Ubuntu 22.04.
        include:
          - { name: linux-x86_64, os: ubuntu-22.04, cuda: 13 }
          - { name: linux-x86_64-cuda12, os: ubuntu-22.04, cuda: 12 }
          - { name: linux-aarch64, os: ubuntu-22.04-arm, cuda: 13 }
          - { name: linux-aarch64-cuda12, os: ubuntu-22.04-arm, cuda: 12 }
          - { name: macos-aarch64, os: macos-15, cuda: 13 }
          - { name: windows-x86_64, os: windows-2025, cuda: 13 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      CARGO_PROFILE_RELEASE_STRIP: symbols
      NAME: leeway-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo install --locked --path . --root built --no-default-features --features cuda-${{ matrix.cuda }}
      - run: built/bin/leeway bench --seconds 0
      - if: github.ref_type == 'tag'
        name: The tag is the version
        run: test "$(built/bin/leeway --version)" = "leeway ${GITHUB_REF_NAME#v}"
      - run: mv built/bin "$NAME" && cp LICENSE README.md "$NAME" && tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz

  wheel:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --manifest-path python/Cargo.toml --out wheels
          manylinux: "2_28"
          rust-toolchain: "1.95"
      - run: python -m pip install pytest wheels/*.whl
      - run: python -m pytest python/tests/test_drift.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheels/*.whl

  release:
    if: github.ref_type == 'tag'
    needs: [test, binary, wheel]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.whl > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
