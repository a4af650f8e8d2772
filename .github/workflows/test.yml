name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  quick:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    env:
      # The tests write their samples as UTF-8. What they start does not inherit this.
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends fonts-dejavu-core fonts-noto-cjk nats-server tmux zsh
      - name: Install
        run: |
          python -m pip install --constraint constraints.txt uv
          uv venv --python "$(python -c 'import sys; print(sys.executable)')"
          uv pip install --constraints constraints.txt --build-constraints constraints.txt --editable . --group dev
      - run: uv run --no-sync scripts/test.py --quick

  everything:
    name: Every test and check, on Debian
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      # The agents' sandboxes and the tests make namespaces.
      options: --privileged --init
    steps:
      - name: Install git, without which the checkout is no repository
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: chown -R root:root . && bash .ci/run
