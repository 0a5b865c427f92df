# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""What the programs that list or pass on file names would print."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from agent_kit.shell import UNKNOWN
from agent_kit.shell.syntax import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import Output, State


def printed(argv: list[str], given: Arguments, state: State) -> Output:
    lines = _lines(argv, given, state)
    return lambda: UNKNOWN if lines is None else "".join(line + "\n" for line in lines)


def _lines(argv: list[str], given: Arguments, state: State) -> list[str] | None:
    name, operands = given.name, given.operands
    if name == "echo":
        return [unescape(" ".join(operands)) if given.has("-e") else " ".join(operands)]
    if name == "printf":
        return _printf(operands)
    if name == "pwd":
        return [state.cwd]
    if name == "basename" and operands:
        return [os.path.basename(operands[0].rstrip("/")).removesuffix("".join(operands[1:2]))]
    if name == "dirname":
        return [os.path.dirname(path.rstrip("/")) or "." for path in operands]
    if name in ("realpath", "readlink") and UNKNOWN not in "".join([*operands, state.cwd]):
        return [os.path.realpath(state.path(path)) for path in operands]
    if name == "ls" and not given.has("-l -R"):
        if len(operands) > 1 or given.has("-d") or not state.is_folder("".join(operands) or "."):
            return [path for path in operands if os.path.lexists(state.path(path))]
        return [each for each in state.listing("".join(operands) or ".") if each[0] != "."]
    if name.endswith(("grep", "rg")):
        return _grep(given, state)
    if name == "tr":
        return state.stdin().splitlines() if set(operands) <= {"\\n", "\\0", "\\r", " "} else None
    if name not in ("cat", "head", "tail", "sort", "uniq"):
        return None
    lines = "".join(state.text(file) for file in operands or ["-"]).splitlines()
    if name in ("head", "tail"):
        count = given.value("-n") or next((w[1:] for w in argv if w[1:].isdecimal()), "10")
        if not re.fullmatch(r"[+-]?[0-9]{1,9}", count):
            return None
        size = int(count)
        return lines[:size] if name == "head" else lines[size - 1 if count[0] == "+" else -size :]
    return sorted(lines, reverse=given.has("-r")) if name == "sort" else lines


def _printf(operands: list[str]) -> list[str] | None:
    if not operands:
        return None
    pieces, values = re.split(r"%[-\d.]*[a-z]", unescape(operands[0])), operands[1:]
    slots, text = len(pieces) - 1, ""
    for start in range(0, len(values) or 1, slots) if slots else [0]:
        row = [*values[start : start + slots], *[""] * len(pieces)]
        text += "".join(piece + value for piece, value in zip(pieces, row))
    return text.splitlines()


def _grep(given: Arguments, state: State) -> list[str] | None:
    patterns, files = given.values("-e"), list(given.operands)
    patterns = patterns or [files.pop(0) if files else UNKNOWN]
    if given.has("-o -c -n -f -P -g -t") or UNKNOWN in "".join(patterns):
        return None
    source = "|".join(map(re.escape, patterns) if given.has("-F") else patterns)
    if given.name == "grep" and not given.has("-E -F"):
        source = re.sub(
            r"\\?[|(){}+?]", lambda m: m[0][1] if m[0][0] == "\\" else "\\" + m[0], source
        )
    # Python's engine can take for ever over repeats; simple patterns are all that is needed.
    if re.search(r"\)[*+{]|\[\[|\(\?", source) or len(re.findall(r"[*+{]", source)) > 2:
        return None
    source = rf"\b(?:{source})\b" if given.has("-w") else source
    try:
        search = re.compile(source, re.IGNORECASE * given.has("-i")).search
    except re.error:
        return None

    def hits(file: str) -> list[str]:
        lines = state.text(file).splitlines()
        state.spend(len(lines) // 200)
        return [x for x in lines if UNKNOWN in x or bool(search(x[:500])) != given.has("-v")]

    if not given.has("-l -L --files-with-matches"):
        return hits("".join(files) or "-") if len(files) < 2 else None
    if given.has("-r -R --recursive") or given.name == "rg":
        files = [file for top in files or ["."] for file in state.walk(top)]

    def wanted(file: str) -> bool:
        *folders, name = file.split("/")
        barred = [(name, p) for p in given.values("--exclude")]
        barred += [
            (f, p.strip("./") if "/" in p else p)
            for f in folders
            for p in given.values("--exclude-dir")
        ]
        barred += [(f, ".[!.]*") for f in folders if given.name == "rg"]
        included = any(fnmatchcase(name, p) for p in given.values("--include") or ["*"])
        return included and not any(fnmatchcase(*pair) for pair in barred)

    found = ((file, hits(file)) for file in files if wanted(file))
    return [file for file, lines in found if bool(lines) != given.has("-L") and lines != [UNKNOWN]]
