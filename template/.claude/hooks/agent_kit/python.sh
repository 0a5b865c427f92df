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
  # Until the developer tools are installed, the python3 beside xcode-select opens a dialog.
  stub=$(command -v xcode-select) && ! "$stub" -p >/dev/null 2>&1 && stub=${stub%/*} || stub= #
  try() { #
    [ -x "$1" ] && [ "${1%/*}" != "$stub" ] && #
      python=$("$1" -I -S -X utf8 -c "$probe" </dev/null 2>/dev/null) && #
      python=${python%[[:cntrl:]]} && [ -x "$python" ] && found=$1 #
  } #
  # Each folder is tried, since a shim that refuses may hide a Python that works.
  search() { #
    for name in python3 python py; do #
      rest=$PATH: #
      while [ -n "$rest" ]; do #
        folder=${rest%%:*} rest=${rest#*:} #
        case $folder in /*) try "$folder/$name" && return ;; esac #
      done #
    done #
    try "${XDG_DATA_HOME:-$HOME/.local/share}/agent-starter/venv/bin/python" || # the bootstrap's
      try "${XDG_DATA_HOME:-$LOCALAPPDATA}/agent-starter/venv/Scripts/python.exe" #
  } #
  search || python= #
  if [ -z "$python" ]; then #
    [ "$2" != hook ] || echo '{"systemMessage": "agent-starter: the guard is off, because Python 3.9 or later was not found. Install it, or put it on PATH."}' #
    exit 0 #
  fi #
  { mkdir -p $cache && printf '%s\n%s\n' "$PATH" "$python" >$cache/interpreter; } 2>/dev/null #
  # The commands that the kit gives the agent say python3, unless this file has something in it.
  ([ "$found" = "$(command -v python3)" ] || echo "$python") 2>/dev/null >$cache/not-python3 #
fi #
exec "$python" -I -S -X utf8 "$@" #
