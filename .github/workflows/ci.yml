name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # tests update a kit that the released commit installed
      - name: Allow the network namespace that the scenarios run in
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sh scripts/check.sh --all

  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m venv .venv && .venv/bin/pip install -r requirements-dev.txt -e .
      - run: .venv/bin/python scripts/smoke.py /bin/sh -c
      - run: .venv/bin/python scripts/smoke.py pwsh -NoProfile -NonInteractive -Command
      # The rest needs Linux's unshare, GNU's commands or the programs in .tools.
      - run: >-
          .venv/bin/python -m pytest --quiet --numprocesses auto
          tests/integration/installer/test_init.py tests/integration/installer/test_update.py
          tests/integration/installer/test_uninstall.py tests/integration/installer/test_settings.py
          tests/integration/runtime/test_wiring.py tests/integration/runtime/test_wiring_shells.py

  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install -r requirements-dev.txt -e .
      - name: Git Bash
        run: python scripts/smoke.py "C:/Program Files/Git/bin/bash.exe" -c
      - name: PowerShell 7
        shell: pwsh
        run: python scripts/smoke.py pwsh -NoProfile -NonInteractive -Command
      - name: Windows PowerShell 5.1, with no script files allowed
        shell: powershell
        run: python scripts/smoke.py powershell -NoProfile -NonInteractive -ExecutionPolicy Restricted -Command
      # The other tests build their projects with sh scripts and POSIX paths.
      - run: >-
          python -X utf8 -m pytest --quiet
          tests/windows tests/unit/runtime
          tests/unit/test_imports.py tests/unit/installer/test_json_merge.py
