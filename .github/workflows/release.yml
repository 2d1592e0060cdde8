# Publishes the prebuilt binaries of a tag, under the names that cargo-binstall looks for, and the
# extension for VS Code.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # Each runs its own binary. One of an older system also runs on newer ones.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BUILT: target/${{ matrix.target }}/release
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - run: cargo +stable build --locked --release --package crdgen --target "$TARGET"
      - name: The tag is the version
        run: test "$("$BUILT/crdgen" --version)" = "crdgen ${GITHUB_REF_NAME#v}"
      - name: Each binary gives the example's files
        run: |
          "$BUILT/crdgen" generate examples/operator --check --deny warnings
          "$BUILT/cargo-crdgen" crdgen generate examples/operator --check --deny warnings
          "$BUILT/crdgen" validate examples/operator/samples --api examples/operator
      - run: |
          cp LICENSE "$BUILT"
          tar -czf "crdgen-$TARGET.tar.gz" -C "$BUILT" "crdgen$SUFFIX" "cargo-crdgen$SUFFIX" LICENSE
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: crdgen-*.tar.gz

  extension:
    runs-on: ubuntu-latest
    defaults:
      run:
        shell: bash
        working-directory: editors/vscode
    steps:
      - uses: actions/checkout@v5
      - name: The tag is the version
        run: test "$(jq -r .version package.json)" = "${GITHUB_REF_NAME#v}"
      - run: npm ci --ignore-scripts && npm run check && npm run package
      - uses: actions/upload-artifact@v6
        with:
          name: extension
          path: editors/vscode/crdgen.vsix

  publish:
    needs: [build, extension]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum crdgen-*.tar.gz crdgen.vsix > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes crdgen-*.tar.gz crdgen.vsix SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
