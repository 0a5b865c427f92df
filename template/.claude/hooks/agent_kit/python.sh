# shellcheck shell=sh
# Sourced by the hook command in settings.json: runs "$@" with Python 3.9 or later.
# Every line ends in a comment so that this still works when checked out with CRLF endings.
#
# The interpreter is found once for each PATH and remembered, because a shim such as pyenv's
# takes several times as long as the hook itself.
cache=.claude/hooks/agent_kit/__pycache__ #
{ IFS= read -r seen && IFS= read -r python; } 2>/dev/null <$cache/interpreter #
if [ "$seen" != "$PATH" ] || [ ! -x "$python" ] || [ -d "$python" ]; then #
  # For Git Bash, the path has forward slashes, and loses the CR that ends a line on Windows.
  probe='import sys, pathlib; assert sys.version_info >= (3, 9); print(pathlib.Path(sys.executable).as_posix())' #
  for name in python3 python py; do #
    python=$("$name" -I -S -X utf8 -c "$probe" </dev/null 2>/dev/null) && #
      python=${python%[[:cntrl:]]} && [ -x "$python" ] && break #
    python= #
  done #
  if [ -z "$python" ]; then #
    [ "$2" != hook ] || echo '{"systemMessage": "agent-starter: the guard is off, because Python 3.9 or later was not found. Install it, or put it on PATH."}' #
    exit 0 #
  fi #
  { mkdir -p $cache && printf '%s\n%s\n' "$PATH" "$python" >$cache/interpreter; } 2>/dev/null #
fi #
exec "$python" -I -S -X utf8 "$@" #
