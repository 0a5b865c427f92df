#!/bin/sh
# Put Windows Python, PowerShell 7 and this checkout's wheel under Wine, in .tools/wine.
# It needs Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32, and micromamba.
#
# Wine 8's own gaps: Git Bash cannot fork, so there is none; _locking sets no errno; and no
# symbolic links are made. git.exe is a stand-in for the host's git, with core.autocrlf=true.
set -eu
cd "$(dirname "$0")/../.."
top=$PWD/.tools/wine
c=$top/prefix/drive_c

for program in wine x86_64-w64-mingw32-gcc micromamba; do
  command -v "$program" >/dev/null && continue
  echo "The Windows tests need $program. The top of $0 lists what to install." >&2
  exit 1
done

if [ ! -e "$c/Git/cmd/git.exe" ]; then
  mkdir -p "$top/home" "$top/drive_d"
  # mscoree is off only here, against the download of Mono: PowerShell needs it later.
  WINEPREFIX=$top/prefix HOME=$top/home WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' \
    unshare --map-root-user --net sh -c 'wineboot -i; wine winecfg -v win10; wineserver -w' \
    >/dev/null 2>&1
  ln -sfn "$top/drive_d" "$top/prefix/dosdevices/d:"
  micromamba create --yes --quiet --root-prefix "$top/mamba" --platform win-64 \
    --channel conda-forge --prefix "$c/Python" python=3.11 powershell
  rm -rf "$top/mamba"
  printf '[core]\nautocrlf=true\nfilemode=false\nsymlinks=false\n' >"$top/prefix/gitconfig"
  x86_64-w64-mingw32-gcc -shared -o "$c/windows/system32/bcryptprimitives.dll" scripts/wine/random.c
  mkdir -p "$c/Git/cmd"
  x86_64-w64-mingw32-gcc -municode -O1 -o "$c/Git/cmd/git.exe" scripts/wine/git_client.c -lws2_32
fi

.venv/bin/uv build --quiet --wheel --clear --out-dir "$c/wheel"
wheel=$(echo "$c"/wheel/*.whl)
.venv/bin/uv pip install --quiet --python-platform windows --python-version 3.11 \
  --target "$c/Python/Lib/site-packages" "$wheel" pip pytest pytest-xdist
# Only pip, on Windows itself, makes agent-starter.exe.
sh scripts/wine/python.sh -m pip install --quiet --no-index --no-deps --force-reinstall \
  --no-warn-script-location "C:/wheel/${wheel##*/}"
