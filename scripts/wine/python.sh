#!/bin/sh
# Run Windows Python with these arguments, where no network but loopback exists. See setup.sh.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
top=$(cd "$here/../../.tools/wine" && pwd)
[ -n "${IS_ISOLATED:-}" ] ||
  exec unshare --map-root-user --net env -i IS_ISOLATED=1 PATH=/usr/bin:/bin sh "$0" "$@"

export WINEPREFIX="$top/prefix" HOME="$top/home" WINEDEBUG=-all LANG=C.UTF-8
export WINEDLLOVERRIDES='mshtml=;winedbg.exe=d'
export WINEPATH='C:\Python;C:\Python\Library\bin;C:\Python\powershell;C:\Git\cmd'
c=$WINEPREFIX/drive_c

python3 "$here/git_server.py" &
trap 'kill $server; wineserver -k' EXIT
server=$!

# Started first, or the desktop that PowerShell starts would hold a hook's pipes open for ever.
rm -f "$c/desktop-is-up"
wine python -c 'import ctypes, time
ctypes.windll.user32.GetDesktopWindow()
open("C:/desktop-is-up", "w")
time.sleep(86400)' </dev/null >/dev/null 2>&1 &
for _ in $(seq 600); do
  [ -e "$c/desktop-is-up" ] || sleep 0.1
done

# With no console PowerShell runs nothing and exits with 0. script(1) gives it one.
printf '%s\0' "$@" >"$c/arguments"
status=0
script -qec "wine python 'Z:$here/in_console.py'" /dev/null </dev/null >/dev/null || status=$?
cat "$c/output"
exit $status
