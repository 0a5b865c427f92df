"""What grep would print, for patterns simple enough to try here."""

from __future__ import annotations

import re
import warnings

from agent_kit.shell import UNKNOWN, first_or, has_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import State

_MAX_PATTERN = 200
_MAX_LINE = 500  # how much of each line is searched


def printed_lines(arguments: Arguments, state: State) -> list[str] | None:
    """Return the matching lines or file names, or None if they cannot be known."""
    patterns = arguments.values("-e")
    files = arguments.operands
    if not patterns:
        patterns = [first_or(files, UNKNOWN)]
        files = files[1:]
    regex = _compile(patterns, arguments)
    if regex is None:
        return None
    if arguments.has("-l -L --files-with-matches"):
        return _listed_files(files, regex, arguments, state)
    if len(files) > 1:
        return None
    return _matching_lines(first_or(files, "") or "-", regex, arguments, state)


def _compile(patterns: list[str], arguments: Arguments) -> re.Pattern[str] | None:
    if has_unknown(patterns) or sum(map(len, patterns)) > _MAX_PATTERN:
        return None
    if arguments.has("-F"):
        patterns = [re.escape(pattern) for pattern in patterns]
    source = "|".join(patterns)
    if arguments.name == "grep" and not arguments.has("-E -F"):
        source = basic_to_extended(source)
    if not _is_simple(source):
        return None
    if arguments.has("-w"):
        source = rf"\b(?:{source})\b"
    flags = re.IGNORECASE if arguments.has("-i") else 0
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.compile(source, flags)
    except (re.error, OverflowError):
        return None


def basic_to_extended(pattern: str) -> str:
    """Convert from the basic syntax, where | ( ) { } + ? are special only after a backslash."""
    return re.sub(r"\\?[|(){}+?]", _toggle_backslash, pattern)


def _toggle_backslash(match: re.Match[str]) -> str:
    if match[0].startswith("\\"):
        return match[0][1:]
    return "\\" + match[0]


def _is_simple(source: str) -> bool:
    """Return whether a pattern is safe to try: Python's engine can take for ever over repeats."""
    without_escapes = re.sub(r"\\[^<>]", "", source)
    if re.search(r"\)[*+{]|\[\[|\(\?|\\", without_escapes):
        return False
    return len(re.findall(r"[*+{?(]", without_escapes)) <= 2


def _matching_lines(
    file: str, regex: re.Pattern[str], arguments: Arguments, state: State
) -> list[str]:
    is_inverted = arguments.has("-v")
    lines = []
    for line in state.read_file(file).splitlines():
        state.spend(0)  # only the deadline
        if UNKNOWN in line or bool(regex.search(line[:_MAX_LINE])) != is_inverted:
            lines.append(line)
    return lines


def _listed_files(
    operands: list[str], regex: re.Pattern[str], arguments: Arguments, state: State
) -> list[str]:
    files = operands
    if arguments.has("-r -R --recursive"):
        files = []
        for top in operands or ["."]:
            files.extend(state.walk_files(top))
    lists_matches = not arguments.has("-L")
    listed = []
    for file in files:
        if not _is_searched(file, arguments, state):
            continue
        lines = _matching_lines(file, regex, arguments, state)
        if lines != [UNKNOWN] and bool(lines) == lists_matches:
            listed.append(file)
    return listed


def _is_searched(file: str, arguments: Arguments, state: State) -> bool:
    """Return whether a file passes --include, --exclude and --exclude-dir."""

    def matches_any(name: str, patterns: list[str]) -> bool:
        return any(state.matches(name, pattern) for pattern in patterns)

    *folders, name = file.split("/")
    if not matches_any(name, arguments.values("--include") or ["*"]):
        return False
    if matches_any(name, arguments.values("--exclude")):
        return False
    excluded_folders = [
        pattern.removeprefix("./").rstrip("/") for pattern in arguments.values("--exclude-dir")
    ]
    return not any(matches_any(folder, excluded_folders) for folder in folders)
