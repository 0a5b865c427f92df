"""Programs that run another command."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN, first_or, parse_number
from agent_kit.shell.options import Arguments
from agent_kit.shell.state import REMOTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agent_kit.shell.state import Output, State

_RUN_VALUED = "--with --python -p --group --extra --project --directory --package --env-file"


def read_wrapper(arguments: Arguments, state: State) -> Output | None:
    """Read env, sudo, timeout and the others whose operands are a command."""
    wrapper = arguments.name
    command = list(arguments.operands)
    if wrapper == "command" and arguments.has("-v -V"):
        return None
    if wrapper in ("timeout", "flock"):
        command = command[1:]  # without the time, or the lock file
    if first_or(command, "") == "-c":
        return state.read_script(" ".join(command[1:]), [])
    if wrapper == "watch":
        return state.read_script(" ".join(command), [])
    if (
        wrapper in ("command", "builtin")
        and first_or(command, "") == "cd"
        and state.cwd not in REMOTE
    ):
        state.cwd = UNKNOWN
    if wrapper == "setsid":
        state.background = True
    folder = "."
    if wrapper == "env":
        folder = arguments.value("-C --chdir", ".")

    outer_variables = state.variables
    state.variables = dict(outer_variables)
    while command and _is_assignment(command[0]):
        name, _, value = command.pop(0).partition("=")
        state.variables[name] = [value]
    output = state.read_call(command, folder)
    state.variables = outer_variables
    return output


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def read_package_runner(arguments: Arguments, state: State) -> Output | None:
    """Read `uv run COMMAND` and the like."""
    subcommands = ["run"]
    if arguments.name in ("npm", "pnpm", "yarn", "bundle"):
        subcommands = ["exec", "dlx"]  # in `npm run NAME`, the name is not a program
    if first_or(arguments.operands, "") not in subcommands:
        if arguments.name in ("pnpm", "yarn"):  # which run any installed program by its name
            return _read_wrapped(arguments.argv, state)
        return None
    subcommand = Arguments(arguments.operands, _RUN_VALUED, ordered=True)
    return state.read_call(subcommand.operands, subcommand.value("--directory", "."))


def read_script_command(arguments: Arguments, state: State) -> Output:
    """Read `script -c TEXT LOG`, or on macOS `script LOG COMMAND`."""
    if arguments.has("-c --command"):
        return state.read_script(arguments.value("-c --command"), [])
    return state.read_call(Arguments(arguments.argv, ordered=True).operands[1:])


def read_shell(arguments: Arguments, state: State) -> Output | None:
    operands = arguments.operands
    only_checks_syntax = arguments.has("-n")
    if arguments.has("-c") and not only_checks_syntax:
        return state.read_script(first_or(operands, ""), operands[1:])
    state.reads_only = False
    if only_checks_syntax:
        return None
    if arguments.has("-s") or not operands:
        return state.read_script(state.stdin(), ["sh", *operands])
    state.record_guess(operands)
    return state.read_script(read_new_script(operands[0], state), operands)


def read_unlisted(arguments: Arguments, state: State) -> Output | None:
    """Read a program that has no row: a script that this same command wrote, or a wrapper."""
    text = ""
    if os.path.dirname(arguments.name):
        text = read_new_script(arguments.name, state)
    if not text:
        return _read_wrapped(arguments.argv, state)
    first_line = text.partition("\n")[0]
    if first_line.startswith("#!") and (interpreter := first_line[2:].split()):
        return state.read_call([*interpreter, *arguments.argv])
    return state.read_script(text, arguments.argv)


def _read_wrapped(argv: list[str], state: State) -> Output | None:
    if len(argv) < 2 or argv[0] == UNKNOWN:
        return None
    from agent_kit.shell import launchers  # late, since most commands have only known programs

    return launchers.read_wrapped(argv, state)


def read_python(arguments: Arguments, state: State) -> None:
    mode, rest = _split_at_python_mode(arguments)
    if mode == "-m":
        state.read_call(rest)
        return
    if mode == "-c":
        code = rest[0]
        script_argv = ["-c", *rest[1:]]
    else:
        script_argv = arguments.operands or ["-"]
        code = read_new_script(script_argv[0], state)
        state.record_guess(arguments.operands)
        state.read_call([UNKNOWN, *script_argv[1:]])  # for options such as --output
    if code:  # most calls have none, and need not pay for importing ast
        from agent_kit.shell.python import Script

        Script(state, script_argv).read(code)


def _split_at_python_mode(arguments: Arguments) -> tuple[str, list[str]]:
    """Return the -c or -m that ends Python's own options, if any, and the words after it."""
    argv = arguments.argv
    last_before_operands = len(argv) - len(arguments.operands) - 1
    for index, word in enumerate(argv[:last_before_operands]):
        if word in ("-c", "-m"):
            return word, argv[index + 1 :]
    return "", []


def read_new_script(name: str, state: State) -> str:
    """Return the text of a script that this same command wrote, or "" for any other.

    Those already on disk are left to the watch: which of their branches runs cannot be told.
    """
    if name == "-" or state.normalize(name) in state.written_texts:
        return state.read_file(name)
    return ""


def read_xargs(arguments: Arguments, state: State) -> Output:
    command = arguments.operands or ["echo"]
    placeholder = arguments.value("-I")
    if arguments.has("-i --replace"):
        placeholder = arguments.value("-i --replace") or "{}"

    def read_calls() -> Output:
        calls = _xargs_calls(command, placeholder, arguments, state)
        outputs = [state.read_call(argv) for argv in calls]
        return lambda: "".join(output() for output in outputs)

    if placeholder:
        trial = [state.replace(word, placeholder, UNKNOWN) for word in command]
    else:
        trial = [*command, UNKNOWN, UNKNOWN]
    if is_read_only(trial, state):
        return lambda: read_calls()()
    return read_calls()


def _xargs_calls(
    command: list[str], placeholder: str, arguments: Arguments, state: State
) -> Iterator[list[str]]:
    text = state.read_file(arguments.value("-a", "-")).replace("\0", "\n")
    if placeholder or arguments.has("-0 --null -d"):
        items = [line for line in text.split("\n") if line]
    else:
        items = text.split()
    if placeholder:
        for item in items:
            yield [state.replace(word, placeholder, item) for word in command]
        return
    batch_size = parse_number(arguments.value("-n -L"), max_digits=8)
    if batch_size is None:
        batch_size = len(items)
    for start in range(0, len(items), max(batch_size, 1)):
        yield command + items[start : start + batch_size]


def is_read_only(command: list[str], state: State) -> bool:
    """Try a command on unknown files. If it only reads, the real ones need not be listed."""
    only_read_before = state.reads_only
    state.reads_only = True
    state.read_call(command)
    only_reads = state.reads_only
    state.reads_only = only_read_before and only_reads
    return only_reads
