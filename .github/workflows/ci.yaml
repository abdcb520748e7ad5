name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # Some test tools come from Debian's packages, and Ubuntu has Chromium only as a snap.
    container: golang:1.26-bookworm
    steps:
    - uses: actions/checkout@v5
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - uses: mamba-org/setup-micromamba@v2
    - uses: actions/cache@v4
      with:
        path: |
          ~/.cache/go-build
          /go/pkg/mod
        key: go-${{ hashFiles('**/go.sum') }}
    - run: git config --global --add safe.directory "$PWD"
    - run: .ci/run
