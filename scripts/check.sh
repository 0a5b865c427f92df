#!/bin/sh
# Lint, types and tests. Installs what they need into .venv and .tools.
#
#   check.sh             all but the tests marked slow, to stay within 20 minutes on two cores
#   check.sh --all       those too
#   check.sh --windows   the tests that suit Windows, under Wine
#
# Other arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."

if command -v uv >/dev/null 2>&1; then
  uv=uv
  [ -d .venv ] || uv venv --quiet --python '>=3.10' .venv
else
  uv=.venv/bin/uv
  [ -x "$uv" ] || { python3 -m venv .venv && .venv/bin/pip install --quiet uv; }
fi
# The tests start thousands of Python processes, and those that the kit starts write no bytecode.
export UV_COMPILE_BYTECODE=1
unset PYTHONDONTWRITEBYTECODE
"$uv" pip install --quiet --python .venv --requirement requirements-dev.txt --editable .
if [ "${1:-}" = --windows ]; then
  shift
  [ $# -gt 0 ] || set -- tests/windows tests/unit/runtime
  sh scripts/wine/setup.sh
  exec sh scripts/wine/python.sh -m pytest --quiet --numprocesses auto --dist worksteal "$@"
fi

.venv/bin/python scripts/install_tools.py
# Only the system's packages have a browser, and only CI may change those. Without a browser, the
# board's test is skipped.
if [ -n "${CI:-}" ] && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null &&
  ! command -v chromium >/dev/null; then
  apt-get update -qq && apt-get install -y -qq chromium >/dev/null
fi
# Likewise for Ruby's and PHP's test runners, and the sandbox.
if [ -n "${CI:-}" ] && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null &&
  ! command -v phpunit >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends \
    rake ruby-rspec ruby-minitest phpunit bubblewrap socat >/dev/null
fi

.venv/bin/ruff check --quiet
.venv/bin/ruff format --check --quiet
.tools/bin/shellcheck --shell=sh bootstrap.sh scripts/*.sh scripts/wine/*.sh .ci/run \
  template/.claude/hooks/agent_kit/*.sh src/agent_starter/hook_command/*.sh
.tools/bin/actionlint -shellcheck .tools/bin/shellcheck
.venv/bin/mypy
.venv/bin/mypy --platform win32 --cache-dir .mypy_cache/win32

# Users' hooks may run on the oldest Python the runtime supports. To save time, it gets the unit
# tests and a few files for what only a hook or a real tool reaches.
[ -d .tools/py39 ] || "$uv" venv --quiet --python .tools/bin/python3.9 .tools/py39
"$uv" pip install --quiet --python .tools/py39 'pytest==8.4.*' 'pytest-xdist==3.8.*'
[ "${1:---all}" != --all ] || .tools/py39/bin/python -m pytest --quiet --numprocesses auto --dist worksteal \
  tests/unit/runtime \
  tests/integration/runtime/test_bundle.py tests/integration/runtime/test_wiring.py \
  tests/integration/runtime/test_guard.py tests/integration/runtime/test_receipt.py \
  tests/integration/runtime/test_scratch_copies.py

case ${1:-} in
  '') set -- -m 'not slow' ;;
  --all) shift ;;
esac
.venv/bin/python -m pytest --quiet --numprocesses auto --dist worksteal "$@"
