"""Find the command inside a call to a program that is not known, and may be a wrapper."""

from __future__ import annotations

from agent_kit.shell import program_name
from agent_kit.shell.state import CONTAINER, OTHER_MACHINE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import Output, State

MAX_WRAPPER_WORDS = 16

# Their arguments name commands, or look like them, and are not run.
_NOT_WRAPPERS = (
    "echo printf grep egrep rg ag ack cat bat less man info tldr help whatis apropos whereis which "
    "type hash alias history pgrep pkill killall logger say cowsay figlet code nano emacs open "
    "apt apt-get brew dnf yum apk pacman pip pip3 gem cargo gh glab hg svn dvc gsutil mc rclone "
    "helm terraform tofu make just task claude codex gemini psql mysql mariadb redis-cli"
)
# After one of these subcommands, a program is only named.
_NAMING_SUBCOMMANDS = (
    "install uninstall reinstall add remove upgrade update search show list view explain why use "
    "docs read completion plugin start stop restart status logs enable disable"
)
# Followed by arguments, one of these is a command and hardly anything else.
_PLAIN_PROGRAMS = (
    "git gh sh bash zsh sudo xargs npm npx pnpm yarn bun bunx uv uvx poetry bundle make python "
    "python3 node docker docker-compose podman kubectl sqlite3 rsync shred rimraf"
)
# Many tools have subcommands of these names, so they count only where a command is expected.
_FILE_PROGRAMS = "rm mv cp find sed tee truncate dd ssh"
_BEFORE_A_COMMAND = "run exec x proxy -c --command rtk dotenv cross-env chronic caffeinate unbuffer"
_SCRIPT_OPTIONS = ("-c", "-C", "--command", "--cmd", "--run")
_TAKES_A_SCRIPT = "su runuser sg nix-shell fish doppler infisical mise run exec ssh execute-command"
_INTO_CONTAINER = "ddev lando sail devcontainer lxc incus distrobox toolbox adb execute-command"
_TO_OTHER_MACHINE = "ssh heroku kamal dokku multipass limactl"


def read_wrapped(argv: list[str], state: State) -> Output | None:
    """Read the command that a wrapper is seen to run, and record where else one may start."""
    names = [program_name(word) for word in argv[:MAX_WRAPPER_WORDS]]
    if names[0] in _NOT_WRAPPERS.split():
        return None
    for position in range(1, len(names)):
        name = names[position]
        earlier = names[:position]
        rest = argv[position:]
        if name in _NOT_WRAPPERS.split() and name not in _PLAIN_PROGRAMS.split():
            if earlier[-1] in _BEFORE_A_COMMAND.split():
                return _read_inside(earlier, rest, state)
            state.record_guess(rest)
            return None
        if name in _NAMING_SUBCOMMANDS.split():
            return None
        if name == "--":
            return _read_inside(earlier, _with_variables(rest[1:]), state)
        if _is_script(rest[0], earlier):
            return _read_inside(earlier, ["sh", "-c", rest[0]], state)
        if _starts_command(rest, earlier):
            return _read_inside(earlier, _with_variables(rest), state)
        if not name.startswith("-"):
            state.record_guess(rest)
    return None


def _has_any(words: list[str], names: str) -> bool:
    return not set(words).isdisjoint(names.split())


def _is_script(word: str, earlier: list[str]) -> bool:
    """Return whether a word is shell text for the wrapper to run, as in `su -c 'dropdb shop'`."""
    first_word, space, _ = word.partition(" ")
    if not space:
        return False
    if earlier[0] in ("concurrently", "hyperfine") or earlier[-1] in ("run", "exec"):
        return earlier[0] not in ("ollama", "opencode")  # theirs is a prompt
    if earlier[-1] not in _SCRIPT_OPTIONS:
        return False
    return first_word in _PLAIN_PROGRAMS.split() or _has_any(earlier, _TAKES_A_SCRIPT)


def _starts_command(words: list[str], earlier: list[str]) -> bool:
    if len(words) < 2 or earlier[-1] in ("-p", "--package", "--packages"):
        return False
    name = program_name(words[0])
    if name in _PLAIN_PROGRAMS.split() or _sets_environment(words[0]):
        return True
    if name == "rm" and words[1] in ("-rf", "-fr", "-Rf"):
        return True
    return name in _FILE_PROGRAMS.split() and _has_any(earlier, _BEFORE_A_COMMAND)


def _sets_environment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier() and name.isupper()


def _with_variables(command: list[str]) -> list[str]:
    """Return a command that may start with NAME=value, in a form that can be run."""
    if command and _sets_environment(command[0]):
        return ["env", *command]
    return command


def _read_inside(wrapper: list[str], command: list[str], state: State) -> Output:
    if _has_any(wrapper, _TO_OTHER_MACHINE):
        return state.read_call(command, OTHER_MACHINE)
    if _has_any(wrapper, _INTO_CONTAINER):
        return state.read_call(command, CONTAINER)
    return state.read_call(command)
