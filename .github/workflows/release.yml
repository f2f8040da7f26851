# Builds and tests the wheel and the program on each system, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup default 1.95
      - name: Test the workspace
        run: cargo test --workspace --locked
      - name: Build the program, and run the demo
        run: |
          cargo run --release --locked -- demo
          mkdir dist
          program=galsort
          if [ "$RUNNER_OS" = Windows ]; then program=galsort.exe; fi
          tar -czf "dist/galsort-$RUNNER_OS-$RUNNER_ARCH.tar.gz" --dereference -C crates/galsort-py licences -C ../../target/release "$program"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          manylinux: "2_28"
          args: --release --locked --manifest-path crates/galsort-py/Cargo.toml --out wheels
      - name: Test the wheel
        run: |
          cp wheels/*.whl dist
          python -m pip install --requirement .ci/requirements.txt wheels/*.whl
          python -m pytest crates/galsort-py/tests
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
