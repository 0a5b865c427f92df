"""The shell's built-in commands, which change its folder, its variables or what runs next."""

from __future__ import annotations

import os

from agent_kit.shell import UNKNOWN, first_or, has_unknown, parse_number
from agent_kit.shell.state import REMOTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.shell.state import Jump, State, Status

DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
_JUMPS: dict[str, Jump] = {
    "continue": "continue",
    "break": "break",
    "return": "return",
    "exit": "exit",
}
_FILE_TESTS = {"-e": os.path.exists, "-f": os.path.isfile, "-d": os.path.isdir}


def is_builtin(argv: list[str]) -> bool:
    """Return whether `read` takes this call. Any other is read as a program's."""
    name = argv[0]
    if name == "printf":
        return argv[1:2] == ["-v"]
    if name in ("mapfile", "readarray"):
        return bool(_operands(argv))
    return name in _BUILTINS


def read(argv: list[str], state: State) -> Status:
    return _BUILTINS[argv[0]](argv, state)


def change_folder(command: str, operands: list[str], state: State) -> Status:
    """Do what cd, pushd or popd does."""
    if state.cwd in REMOTE:
        return None
    if command == "popd":
        operands = [state.folder_stack.pop() if state.folder_stack else "."]
    elif command == "pushd":
        state.folder_stack.append(state.cwd)
    folder = first_or(operands + state.get_variable("HOME"), UNKNOWN)
    if folder == "-":
        folder = first_or(state.variables.get("OLDPWD", []), UNKNOWN)
    path = state.normalize(folder)
    exists = state.is_folder(path)
    if not exists and state.reads_only and UNKNOWN not in path:
        state.has_failed_cd = True
        return False  # nothing so far can have made it
    state.variables["OLDPWD"] = [state.cwd]
    state.cwd = path if os.path.isabs(path) else UNKNOWN
    if exists:
        return True
    return None


def evaluate_test(terms: list[str], state: State, compares_patterns: bool = False) -> Status:
    """Return whether the terms of `test` hold. In `[[`, the right side of = is a pattern."""
    if has_unknown([*terms, state.cwd]):
        return None
    if terms and terms[0] == "!":
        return negate(_evaluate_terms(terms[1:], state, compares_patterns))
    return _evaluate_terms(terms, state, compares_patterns)


def negate(status: Status) -> Status:
    if status is None:
        return None
    return not status


def _evaluate_terms(terms: list[str], state: State, compares_patterns: bool) -> Status:
    if len(terms) == 2:
        operator, operand = terms
        if operator in _FILE_TESTS:
            holds = _FILE_TESTS[operator](state.resolve(operand))
            if not holds and not state.reads_only:
                return None  # something earlier may have made it
            return holds
        if operator == "-z":
            return not operand
        if operator == "-n":
            return bool(operand)
    if len(terms) == 3 and terms[1] in ("=", "==", "!="):
        left, operator, right = terms
        is_same = state.matches(left, right) if compares_patterns else left == right
        if operator == "!=":
            return not is_same
        return is_same
    return None


def _operands(argv: list[str]) -> list[str]:
    return [word for word in argv[1:] if word == "-" or not word.startswith("-")]


def _cd(argv: list[str], state: State) -> Status:
    return change_folder(argv[0], _operands(argv), state)


def _test(argv: list[str], state: State) -> Status:
    terms = argv[1:]
    if argv[0] == "[":
        terms = terms[:-1]
    return evaluate_test(terms, state)


def _jump(argv: list[str], state: State) -> None:
    state.jump = _JUMPS[argv[0]]


def _read(argv: list[str], state: State) -> None:
    names = [word for word in _operands(argv) if word.isidentifier()]
    line = UNKNOWN
    if len(names) == 1:
        line = state.stdin().partition("\n")[0]
    for name in names:
        state.variables[name] = [line]


def _mapfile(argv: list[str], state: State) -> None:
    name = _operands(argv)[-1]
    state.variables[name] = state.stdin().splitlines()


def _shift(argv: list[str], state: State) -> None:
    count = parse_number(first_or(argv[1:], ""), max_digits=4)
    if count is None:
        count = 1
    state.variables["@"] = state.variables["@"][count:]


def _printf_to_variable(argv: list[str], state: State) -> None:
    if len(argv) > 2:
        state.variables[argv[2]] = [UNKNOWN]


def _set(argv: list[str], state: State) -> None:
    if "--" in argv:
        state.variables["@"] = argv[argv.index("--") + 1 :]


def _shopt(argv: list[str], state: State) -> None:
    if "-s" in argv:
        state.shell_options.update(_operands(argv))


def _unset(argv: list[str], state: State) -> None:
    for name in _operands(argv):
        state.variables[name] = [""]


def _eval(argv: list[str], state: State) -> None:
    state.reads_only = False
    state.read_eval(" ".join(argv[1:]))


def _trap(argv: list[str], state: State) -> None:
    state.read_script(first_or(_operands(argv), ""), [])


def _declare(argv: list[str], state: State) -> None:
    """Do nothing: the reader has already made the assignments."""


_BUILTINS: dict[str, Callable[[list[str], State], Status]] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _cd),
    **dict.fromkeys(("true", ":"), lambda argv, state: True),
    "false": lambda argv, state: False,
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(_JUMPS, _jump),
    **dict.fromkeys(DECLARATIONS, _declare),
    **dict.fromkeys(("mapfile", "readarray"), _mapfile),
    "read": _read,
    "shift": _shift,
    "printf": _printf_to_variable,
    "set": _set,
    "shopt": _shopt,
    "unset": _unset,
    "eval": _eval,
    "trap": _trap,
}
