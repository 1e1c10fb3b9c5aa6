name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, format: nsis }
          - { os: macos-latest, format: dmg }
          # The oldest glibc that the package claims to run on.
          - { os: ubuntu-22.04, format: deb }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo test --release --locked
      - run: cargo install cargo-packager --version 0.11.8 --locked
      - run: cargo packager --release --formats ${{ matrix.format }}
      - name: The command line prints
        run: target/release/alloymap describe CoCrFeMnNi | grep VEC
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.format }}
          if-no-files-found: error
          path: |
            target/packages/*.exe
            target/packages/*.dmg
            target/packages/*.deb

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
