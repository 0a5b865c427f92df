"""What the programs that list or pass on file names would print.

Each function here returns the lines, or None if they cannot be known.
"""

from __future__ import annotations

import os
import re
from itertools import zip_longest

from agent_kit.shell import first_or, has_unknown
from agent_kit.shell.lexer import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import Output, State

# With any other option, what the program prints is unknown.
_KNOWN_OPTIONS = {
    "echo": "-e -n",
    "ls": "-1 -d",
    "readlink": "-f",
    "sort": "-r -u",
    "tr": "-d",
    **dict.fromkeys(("head", "tail"), "-n -q -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"),
    **dict.fromkeys(
        ("grep", "egrep"),
        "-e -E -F -i -v -w -l -L -r -R -s -I -Z --null --recursive --files-with-matches "
        "--include --exclude --exclude-dir",
    ),
}


def read(arguments: Arguments, state: State) -> Output | None:
    name = arguments.name
    if name not in _PRINTERS or not arguments.has_only(_KNOWN_OPTIONS.get(name, "")):
        return None
    lines = _PRINTERS[name](arguments, state)
    if lines is None:
        return None
    return lambda: "".join(line + "\n" for line in lines)


def _echo(arguments: Arguments, state: State) -> list[str]:
    text = " ".join(arguments.operands)
    if arguments.has("-e"):
        text = unescape(text)
    return [text]


def _printf(arguments: Arguments, state: State) -> list[str] | None:
    if not arguments.operands:
        return None
    template, *values = arguments.operands
    if "%" in template.replace("%s", ""):
        return None
    *prefixes, ending = unescape(template).split("%s")
    pieces = []
    start = 0
    while True:  # the template is used once, and again while values are left
        state.pay_for(template)
        end = start + len(prefixes)
        for prefix, value in zip_longest(prefixes, values[start:end], fillvalue=""):
            pieces += [prefix, value]
        pieces.append(ending)
        if not prefixes or end >= len(values):
            return "".join(pieces).splitlines()
        start = end


def _pwd(arguments: Arguments, state: State) -> list[str]:
    return [state.cwd]


def _basename(arguments: Arguments, state: State) -> list[str] | None:
    if not arguments.operands:
        return None
    path, *suffixes = arguments.operands
    return [os.path.basename(path.rstrip("/")).removesuffix(first_or(suffixes, ""))]


def _dirname(arguments: Arguments, state: State) -> list[str]:
    return [os.path.dirname(path.rstrip("/")) or "." for path in arguments.operands]


def _realpath(arguments: Arguments, state: State) -> list[str] | None:
    if has_unknown([*arguments.operands, state.cwd]):
        return None
    return [os.path.realpath(state.resolve(path)) for path in arguments.operands]


def _ls(arguments: Arguments, state: State) -> list[str] | None:
    paths = arguments.operands
    if has_unknown([*paths, state.cwd]):
        return None
    folder = first_or(paths, "") or "."
    if len(paths) > 1 or arguments.has("-d") or not state.is_folder(folder):
        return [path for path in paths if state.is_on_disk(path)]
    return [name for name in state.list_folder(folder) if not name.startswith(".")]


def _grep(arguments: Arguments, state: State) -> list[str] | None:
    from agent_kit.shell import grep

    return grep.printed_lines(arguments, state)


def _tr(arguments: Arguments, state: State) -> list[str] | None:
    """Pass the lines on if only what separates them is changed."""
    if set(arguments.operands) <= {"\\n", "\\0", "\\r", " "}:
        return state.stdin().splitlines()
    return None


def _cat(arguments: Arguments, state: State) -> list[str]:
    texts = [state.pay_for(state.read_file(name)) for name in arguments.operands or ["-"]]
    return "".join(texts).splitlines()


def _sort(arguments: Arguments, state: State) -> list[str]:
    return sorted(_cat(arguments, state), reverse=arguments.has("-r"))


def _head_or_tail(arguments: Arguments, state: State) -> list[str] | None:
    lines = _cat(arguments, state)
    count = _line_count(arguments)
    if not re.fullmatch(r"[+-]?[0-9]{1,9}", count):
        return None
    if arguments.name == "head":
        return lines[: int(count)]
    if count.startswith("+"):
        return lines[int(count) - 1 :]
    return lines[-int(count) :]


def _line_count(arguments: Arguments) -> str:
    """Return the 5 of `head -n 5` or `head -5`."""
    if count := arguments.value("-n"):
        return count
    for word in arguments.argv:
        if word[1:].isdecimal():
            return word[1:]
    return "10"


_PRINTERS: dict[str, Callable[[Arguments, State], list[str] | None]] = {
    "echo": _echo,
    "printf": _printf,
    "pwd": _pwd,
    "basename": _basename,
    "dirname": _dirname,
    "realpath": _realpath,
    "readlink": _realpath,
    "ls": _ls,
    "grep": _grep,
    "egrep": _grep,
    "tr": _tr,
    "cat": _cat,
    "uniq": _cat,
    "sort": _sort,
    "head": _head_or_tail,
    "tail": _head_or_tail,
}
