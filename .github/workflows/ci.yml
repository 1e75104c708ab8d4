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

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      # Fixtures and snapshots are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes tmux
      - if: runner.os == 'macOS'
        run: brew install tmux
      - if: runner.os != 'Windows'
        run: npm test
      # Windows has no tmux, without which `npm test` does not start. The tests that need it are skipped.
      - if: runner.os == 'Windows'
        run: |
          cargo test --workspace --exclude tooltime-addon --locked
          node scripts/dev.js scripts/test.js 'tests/**/*.test.js'
      - if: runner.os == 'Linux'
        run: npm run lint

  release:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: node scripts/dev.js scripts/test.js tests/release/from-source.check.js
      - run: npm run release
      - name: Keep Linux's report on the sample, and the branch as one file
        working-directory: target/dist
        run: |
          node package/lib/cli/main.js report package/examples/sample --json > report.json
          git -C release.git bundle create ../release.bundle release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          if-no-files-found: error
          path: |
            target/dist/*.tgz
            target/dist/release.bundle
            target/dist/report.json

  # The released addons are cross-compiled, so this is the first time that they meet their own systems.
  try-release:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
          - os: macos-15-intel
          - os: windows-latest
          - os: ubuntu-24.04-arm
          - os: ubuntu-latest
            container: node:22-alpine
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 10
    steps:
      - if: ${{ !matrix.container }}
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: release
      - name: The sample's report is the same as on Linux
        shell: sh
        run: |
          npm init --yes
          npm install ./pi-tooltime-*.tgz
          npx --no pi-tooltime report node_modules/pi-tooltime/examples/sample --json > here.json
          cmp report.json here.json
