#!/bin/sh
# Get the agent-starter CLI, then run `agent-starter init` with this script's arguments.
#
#   sh bootstrap.sh [DIR] [OPTIONS]
#   curl -fsSL ADDRESS/bootstrap.sh | sh -s -- [DIR] [OPTIONS]
#
# AGENT_STARTER_SOURCE        a folder, wheel or git URL to install from
# AGENT_STARTER_UV_INSTALLER  a mirror of uv's installer, for a machine with no uv or Python

# The shell reads to the closing brace before it starts, so a cut-off download runs nothing.
{
  set -eu
  # When piped, stdin is this script: no child may read it.
  exec </dev/null

  # Written by scripts/release.py.
  stamped=''

  # Git Bash installs where bootstrap.ps1 does.
  share=${XDG_DATA_HOME:-$HOME/.local/share} scripts=bin exe=''
  case $(uname) in
    MINGW* | MSYS*) share=$(cygpath -u "${XDG_DATA_HOME:-$LOCALAPPDATA}") scripts=Scripts exe=.exe ;;
  esac
  data=$share/agent-starter
  bin=${XDG_BIN_HOME:-$HOME/.local/bin}
  python=$data/venv/$scripts/python$exe
  cli=$data/venv/$scripts/agent-starter$exe

  # Every message passes through here, because git repeats the credentials in a URL.
  say() {
    printf '%s\n' "$*" |
      LC_ALL=C sed -e 's|://[^/ ]*@|://|g' -e 's|\(://[^? ]*\)?[^ ]*|\1|g' >&2
  }
  fail() { say "error: $2"; exit "$1"; }
  has() { command -v "$1" >/dev/null 2>&1; }
  works() { "$@" >/dev/null 2>&1; }
  step() {
    on_failure=$1
    shift
    output=$("$@" 2>&1) || { say "$output"; fail 1 "$on_failure"; }
  }

  # The result is always a URL or an absolute path. pip and uv would look anything else up by
  # name, and that name on PyPI is a stranger's package.
  choose_source() {
    from=${AGENT_STARTER_SOURCE:-}
    # When piped, $0 is the shell's name, and its dirname would be the user's folder.
    if [ -z "$from" ] && [ "${0##*/}" = bootstrap.sh ] && [ -f "$0" ]; then
      clone=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
      if [ -d "$clone/src/agent_starter" ]; then from=$clone; fi
    fi
    from=${from:-$stamped}
    remedy='Set AGENT_STARTER_SOURCE to a folder, wheel or git URL, or run this script from a clone.'
    case $from in
      '') fail 2 "this copy of the script has no address to install from. $remedy" ;;
      git+*://*) ;;
      http://* | https://* | file://* | ssh://* | git://*)
        case ${from%%[?#]*} in *.whl | *.tar.gz | *.zip) ;; *) from=git+$from ;; esac ;;
      git@*:*) repo=${from#*:}; from=git+ssh://${from%%:*}/${repo#/} ;;
      *)
        [ -e "$from" ] || fail 2 "'$from' is not a folder, wheel or git URL. $remedy"
        case $from in /* | ?:*) ;; *) from=$PWD/$from ;; esac
        # Git Bash would not rewrite a path with a quote in it.
        [ -z "$exe" ] || from=$(cygpath -m "$from")
        return ;;
    esac
    from=$(printf '%s\n' "$from" | sed 's/ /%20/g')
  }

  # Try, rather than trust a name: it may be too old, a stub, or Debian's without ensurepip.
  make_venv() {
    for name in python3 python py python3.15 python3.14 python3.13 python3.12 python3.11 python3.10; do
      found=$(command -v "$name") || continue
      # Until the developer tools are installed, Apple's python3 opens a dialog.
      if [ "$found" = /usr/bin/python3 ] && has xcode-select && ! works xcode-select -p; then
        continue
      fi
      # The real path, so that our venv outlives a project's venv that happens to be active.
      found=$("$found" -I -c 'import ensurepip, os, sys
sys.version_info >= (3, 10) and print(os.path.realpath(sys.executable))' 2>/dev/null) || continue
      found=${found%[[:cntrl:]]} # the CR that ends a line on Windows
      if [ -n "$found" ] && works "$found" -I -m venv --clear venv; then return; fi
    done
    return 1
  }

  fetch_uv() {
    url=${AGENT_STARTER_UV_INSTALLER:-https://astral.sh/uv/install.sh}
    remedy='Install uv or Python 3.10+, then run this again.'
    say "Found neither uv nor a usable Python 3.10+; fetching uv from $url"
    if has curl; then set -- curl -fsSL -o; else set -- wget -nv -O; fi
    step "could not download uv with curl or wget. $remedy" "$@" install-uv.sh "$url"
    # "Unmanaged" leaves shell profiles alone. UV_INSTALL_DIR would outrank it.
    step "could not install uv. $remedy" \
      env UV_INSTALL_DIR="$data/uv" UV_UNMANAGED_INSTALL="$data/uv" UV_NO_MODIFY_PATH=1 \
      sh install-uv.sh
    rm -f install-uv.sh
    uv=$data/uv/uv
  }

  # A subshell in our own folder, out of reach of the project's uv.toml, .python-version and venv.
  install_cli() (
    step "could not create $data." mkdir -p "$data"
    cd "$data"
    unset VIRTUAL_ENV UV_PYTHON UV_PROJECT UV_WORKING_DIR UV_CONSTRAINT UV_OVERRIDE \
      PIP_CONSTRAINT PIP_PREFIX PIP_TARGET
    # git and ssh ask on the terminal even with no stdin.
    export GIT_TERMINAL_PROMPT=0 GCM_INTERACTIVE=never SSH_ASKPASS=false SSH_ASKPASS_REQUIRE=force

    uv=
    for name in "$data/uv/uv" uv; do
      if works "$name" --version; then uv=$name; fi
    done
    # A working venv is kept, so a failed download leaves the earlier CLI in place.
    [ -n "$uv" ] || works "$python" -I -m pip --version || make_venv || fetch_uv

    say "Installing agent-starter from $from"
    problem='could not install agent-starter. Check the address, your access to it and the network.'
    # Reinstall, because newer code may carry the same version number.
    if [ -n "$uv" ]; then
      if ! works "$python" -I -c ''; then
        rm -rf venv
        step 'uv could not get Python 3.10+.' "$uv" venv --no-project --python '>=3.10' venv
      fi
      step "$problem" "$uv" pip install --quiet --python venv \
        --reinstall-package agent-starter "$from"
    else
      step "$problem" "$python" -I -m pip install --quiet --no-input --no-user \
        --disable-pip-version-check --force-reinstall "$from"
    fi
    [ -x "$cli" ] || fail 1 "$from does not provide agent-starter."
  )

  # Links need a privilege on Windows, so there we copy the launcher, which names our Python.
  is_ours() {
    if [ -n "$exe" ]; then
      works grep 'agent-starter.venv.Scripts.python' "${1%.exe}.exe"
    else
      [ "$(readlink "$1")" = "$cli" ]
    fi
  }

  link_cli() {
    link=$bin/agent-starter$exe
    if is_ours "$link" || { [ ! -e "$link" ] && [ ! -L "$link" ]; }; then
      if [ -n "$exe" ]; then set -- cp; else set -- ln -s; fi
      { works mkdir -p "$bin" && works "$@" "$cli" "$link"; } || true
    fi
    if ! is_ours "$link"; then
      say "Left $link alone: it is another program, or cannot be written. Ours is $cli"
    elif ! has agent-starter; then
      case ${SHELL:-} in
        */fish) line="fish_add_path '$bin'" ;;
        */zsh) line="echo 'export PATH=\"$bin:\$PATH\"' >> ~/.zshrc" ;;
        */bash | */bash.exe) line="echo 'export PATH=\"$bin:\$PATH\"' >> ~/.bashrc" ;;
        *) line="echo 'export PATH=\"$bin:\$PATH\"' >> ~/.profile" ;;
      esac
      say "$bin is not on your PATH. To run agent-starter by name, paste this and open a new terminal:"
      say "  $line"
    elif ! is_ours "$(command -v agent-starter)"; then
      say "Your PATH finds another agent-starter, $(command -v agent-starter). Ours is $link"
    fi
  }

  case $(uname) in CYGWIN*) fail 2 'in Cygwin, run bootstrap.ps1.' ;; esac
  unset PYTHONHOME PYTHONPATH
  choose_source
  install_cli
  link_cli
  exec "$cli" init "$@"
}
