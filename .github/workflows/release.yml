# Builds each platform's archive and VS Code extension. For a tag, it also drafts a release that holds them.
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
        # A Linux binary that is not static needs a C library at least as new as the one that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    env:
      SERVER: target/release/shaderlens${{ startsWith(matrix.os, 'windows') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install the Rust that Cargo.toml names
        run: rustup default "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
      - run: scripts/release
      - name: Try the binary
        run: |
          "$SERVER" check examples
          "$SERVER" compile --emit hlsl examples/lit.frag
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("$SERVER" --version)" = "shaderlens ${GITHUB_REF_NAME#v}"
      - name: Package the extension
        run: |
          npm ci --ignore-scripts
          npm run package -- --server "$GITHUB_WORKSPACE/$SERVER"
          mv editors/vscode/*.vsix target/dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- * >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
