# Publishes the prebuilt binaries of a tag, under the names that cargo-binstall looks for.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # An older system's binary also runs on newer ones.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - run: cargo +stable build --locked --package crdgen --profile dist --target "$TARGET"
      - run: |
          cp LICENSE "target/$TARGET/dist"
          tar -czf "crdgen-$TARGET.tar.gz" -C "target/$TARGET/dist" "crdgen$SUFFIX" "cargo-crdgen$SUFFIX" LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: crdgen-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum crdgen-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes crdgen-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
