"""Programs that run another command."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agent_kit.shell.state import Output, State


def wrapped(argv: list[str], given: Arguments, state: State) -> Output | None:
    rest = given.operands
    if given.name == "command" and given.has("-v -V"):
        return None
    if given.name in ("timeout", "flock"):
        rest = rest[1:]  # the time, or the lock file
    if rest[:1] == ["-c"]:
        return state.script(" ".join(rest[1:]), [])
    if given.name == "watch":
        return state.script(" ".join(rest), [])
    if given.name in ("command", "builtin") and rest[:1] == ["cd"]:
        state.cwd = UNKNOWN
    outer = state.variables
    state.variables = dict(outer)
    while rest and rest[0].partition("=")[0].isidentifier() and "=" in rest[0]:
        name, _, value = rest.pop(0).partition("=")
        state.variables[name] = [value]
    state.background |= given.name == "setsid"
    output = state.call(rest, given.value("-C --chdir", ".") if given.name == "env" else ".")
    state.variables = outer
    return output


def run(argv: list[str], given: Arguments, state: State) -> Output | None:
    """`uv run COMMAND` and the like. In `npm run NAME`, the name is not a program."""
    verbs = ("exec", "dlx") if given.name in ("npm", "pnpm", "yarn", "bundle") else ("run",)
    if not given.operands or given.operands[0] not in verbs:
        return None
    valued = "--with --python -p --group --extra --project --directory --package --env-file"
    inner = Arguments(given.operands, valued, ordered=True)
    return state.call(inner.operands, inner.value("--directory", "."))


def terminal(argv: list[str], given: Arguments, state: State) -> Output:
    """`script -c TEXT LOG`, or on macOS `script LOG COMMAND`."""
    if given.has("-c --command"):
        return state.script(given.value("-c --command"), [])
    return state.call(Arguments(argv, ordered=True).operands[1:])


def shell(argv: list[str], given: Arguments, state: State) -> Output | None:
    if given.has("-c") and not given.has("-n"):
        return state.script(" ".join(given.operands[:1]), given.operands[1:])
    state.reads_only = False
    if given.has("-n"):
        return None
    if given.has("-s") or not given.operands:
        return state.script(state.stdin(), ["sh", *given.operands])
    return state.script(written_here(given.operands[0], state), given.operands)


def own_script(argv: list[str], given: Arguments, state: State) -> Output | None:
    text = written_here(argv[0], state) if os.path.dirname(argv[0]) else ""
    first = text.partition("\n")[0]
    if first.startswith("#!") and first[2:].strip():
        return state.call([*first[2:].split(), *argv])
    return state.script(text, argv) if text else None


def python(argv: list[str], given: Arguments, state: State) -> None:
    # -c and -m end Python's own options.
    own = argv[: len(argv) - len(given.operands)]
    flag = next((word for word in own[:-1] if word in ("-c", "-m")), "")
    if flag == "-m":
        state.call(argv[argv.index(flag) + 1 :])
        return
    if flag:
        code, arguments = argv[argv.index(flag) + 1], ["-c", *argv[argv.index(flag) + 2 :]]
    else:
        arguments = given.operands or ["-"]
        code = written_here(arguments[0], state)
        state.call([UNKNOWN, *arguments[1:]])  # for options such as --output
    if code:  # most calls have none, and need not pay for importing ast
        from agent_kit.shell.python import Script

        Script(state, arguments).read(code)


def written_here(name: str, state: State) -> str:
    """A script that this same command wrote. Those already on disk are left to the watch: which of
    their branches runs cannot be told from here."""
    if name == "-" or os.path.normpath(state.path(name)) in state.texts:
        return state.text(name)
    return ""


def xargs(argv: list[str], given: Arguments, state: State) -> Output:
    command = given.operands or ["echo"]
    marker = given.value("-I")
    if given.has("-i --replace"):
        marker = given.value("-i --replace") or "{}"

    def filled(item: str) -> list[str]:
        return [state.replaced(word, marker, item) for word in command]

    def calls() -> Iterator[list[str]]:
        text = state.text(given.value("-a", "-")).replace("\0", "\n")
        by_line = marker or given.has("-0 --null -d")
        items = [item for item in (text.split("\n") if by_line else text.split()) if item]
        if marker:
            return map(filled, items)
        count = given.value("-n -L")
        size = int(count) if count.isdecimal() and len(count) < 9 else len(items)
        return (command + items[at : at + size] for at in range(0, len(items), size or 1))

    def read_calls() -> Output:
        outputs = [state.call(call) for call in calls()]
        return lambda: "".join(output() for output in outputs)

    trial = filled(UNKNOWN) if marker else [*command, UNKNOWN, UNKNOWN]
    return (lambda: read_calls()()) if only_reads(trial, state) else read_calls()


def only_reads(command: list[str], state: State) -> bool:
    """Try a command on unknown files. If it only reads, the real ones need not be listed."""
    was, state.reads_only = state.reads_only, True
    state.call(command)
    harmless, state.reads_only = state.reads_only, was and state.reads_only
    return harmless
