"""What the programs that list or pass on file names would print."""

from __future__ import annotations

import os
import re
import warnings
from itertools import zip_longest

from agent_kit.shell import UNKNOWN
from agent_kit.shell.syntax import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import Output, State

# With any other option, what the program prints is unknown.
_GREP = "-e -E -F -i -v -w -l -L -r -R -s -I -Z --null --recursive --files-with-matches"
_OPTIONS = {
    "echo": "-e -n",
    "ls": "-1 -d",
    "readlink": "-f",
    "sort": "-r -u",
    "tr": "-d",
    **dict.fromkeys(("head", "tail"), "-n -q -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"),
    **dict.fromkeys(("grep", "egrep"), _GREP + " --include --exclude --exclude-dir"),
}


def printed(argv: list[str], given: Arguments, state: State) -> Output:
    lines = _lines(argv, given, state)
    return lambda: UNKNOWN if lines is None else "".join(line + "\n" for line in lines)


def _lines(argv: list[str], given: Arguments, state: State) -> list[str] | None:
    name, operands = given.name, given.operands
    if not given.has_only(_OPTIONS.get(name, "")):
        return None
    if name == "echo":
        return [unescape(" ".join(operands)) if given.has("-e") else " ".join(operands)]
    if name == "printf":
        return _printf(operands, state)
    if name == "pwd":
        return [state.cwd]
    if name == "basename" and operands:
        return [os.path.basename(operands[0].rstrip("/")).removesuffix("".join(operands[1:2]))]
    if name == "dirname":
        return [os.path.dirname(path.rstrip("/")) or "." for path in operands]
    if name in ("realpath", "readlink") and UNKNOWN not in "".join([*operands, state.cwd]):
        return [os.path.realpath(state.path(path)) for path in operands]
    if name == "ls" and UNKNOWN not in "".join([*operands, state.cwd]):
        if len(operands) > 1 or given.has("-d") or not state.is_folder("".join(operands) or "."):
            return [path for path in operands if os.path.lexists(state.path(path))]
        return [each for each in state.listing("".join(operands) or ".") if each[0] != "."]
    if name in ("grep", "egrep"):
        return _grep(given, state)
    if name == "tr":
        return state.stdin().splitlines() if set(operands) <= {"\\n", "\\0", "\\r", " "} else None
    if name not in ("cat", "head", "tail", "sort", "uniq"):
        return None
    lines = "".join(state.counted(state.text(file)) for file in operands or ["-"]).splitlines()
    if name in ("head", "tail"):
        count = given.value("-n") or next((w[1:] for w in argv if w[1:].isdecimal()), "10")
        if not re.fullmatch(r"[+-]?[0-9]{1,9}", count):
            return None
        size = int(count)
        return lines[:size] if name == "head" else lines[size - 1 if count[0] == "+" else -size :]
    return sorted(lines, reverse=given.has("-r")) if name == "sort" else lines


def _printf(operands: list[str], state: State) -> list[str] | None:
    if not operands or "%" in operands[0].replace("%s", ""):
        return None
    *pieces, end = unescape(operands[0]).split("%s")
    values, text = operands[1:], []
    for start in range(0, len(values) or 1, len(pieces)) if pieces else [0]:
        state.counted(operands[0])
        row = values[start : start + len(pieces)]
        text += [piece + value for piece, value in zip_longest(pieces, row, fillvalue="")]
        text.append(end)
    return "".join(text).splitlines()


def _grep(given: Arguments, state: State) -> list[str] | None:
    patterns, files = given.values("-e"), list(given.operands)
    patterns = patterns or [files.pop(0) if files else UNKNOWN]
    if UNKNOWN in "".join(patterns) or sum(map(len, patterns)) > 200:
        return None
    source = "|".join(map(re.escape, patterns) if given.has("-F") else patterns)
    if given.name == "grep" and not given.has("-E -F"):
        # In grep's basic syntax these are special with a backslash, and plain without.
        source = re.sub(r"\\?[|(){}+?]", lambda m: m[0][1:] or "\\" + m[0], source)
    # Python's engine can take for ever over repeats; simple patterns are all that is needed.
    bare = re.sub(r"\\[^<>]", "", source)
    if re.search(r"\)[*+{]|\[\[|\(\?|\\", bare) or len(re.findall(r"[*+{?(]", bare)) > 2:
        return None
    source = rf"\b(?:{source})\b" if given.has("-w") else source
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            search = re.compile(source, re.IGNORECASE if given.has("-i") else 0).search
    except (re.error, OverflowError):
        return None
    inverted = given.has("-v")

    def hits(file: str) -> list[str]:
        found = []
        for line in state.text(file).splitlines():
            state.spend(0)
            if UNKNOWN in line or bool(search(line[:500])) != inverted:
                found.append(line)
        return found

    if not given.has("-l -L --files-with-matches"):
        return hits("".join(files) or "-") if len(files) < 2 else None
    if given.has("-r -R --recursive"):
        files = [file for top in files or ["."] for file in state.walk(top)]

    def wanted(file: str) -> bool:
        *folders, name = file.split("/")
        skipped = [
            pattern.removeprefix("./").rstrip("/") for pattern in given.values("--exclude-dir")
        ]
        return (
            any(state.matches(name, each) for each in given.values("--include") or ["*"])
            and not any(state.matches(name, each) for each in given.values("--exclude"))
            and not any(state.matches(folder, each) for folder in folders for each in skipped)
        )

    found = ((file, hits(file)) for file in files if wanted(file))
    return [file for file, lines in found if bool(lines) != given.has("-L") and lines != [UNKNOWN]]
