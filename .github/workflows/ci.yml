name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: bash .ci/run

  # The daemon, the live hosts and most tests need POSIX. This covers audits, the vault and Codex's hook.
  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --quiet --requirement requirements-dev.txt --editable .
      - run: touchjudge audit examples/sessions
      - run: touchjudge install codex --preset guard && touchjudge doctor
      - run: >-
          python -m pytest -q tests/ledger/test_shell.py tests/ledger/test_powershell.py
          tests/hosts/test_windows_command.py tests/hosts/test_*_transcript.py
          tests/auditing/test_checkpoints.py tests/vault/test_notes.py tests/vault/test_recall.py
