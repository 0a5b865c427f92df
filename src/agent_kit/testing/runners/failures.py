"""Put a test's failure in a few lines."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.results import Failure

_NEVER_RAN = (
    r"\b(?:Syntax|Indentation|Import|ModuleNotFound|Load|Compile|Parse)Error\b",
    r"(?i:syntax error|parse error|compilation (?:error|failed|failure)|could not compile)",
    r"Cannot find (?:module|package)|No module named|undefined reference to|ld returned \d",
    r"command not found|: not found$|\[(?:build|setup) failed\]",
    r"\berror(?:\[E\d+\]| [A-Z]{2,3}\d{4}):|^\S+\.\w+:\d+:\d+: (?:fatal )?[eE]rror\b",
)
_COLOUR = r"\x1b\[[\d;]*m"


def summarize(message: str, place: str = "") -> str:
    """Return where a test failed and the start of its message, without colours or stack frames."""
    lines = []
    for line in re.sub(_COLOUR, "", message[:5000]).splitlines():
        if line.strip() and not line.lstrip().startswith("at "):
            lines.append(line.strip()[:200])
    summary = "\n".join(lines[:5])
    if place:
        return f"{place}: {summary}"
    return summary


def summarize_trace(trace: str, file: str) -> str:
    """Summarize a stack trace, placed at the line that it gives for `file`."""
    name = file.rpartition("/")[2]
    line_number = re.search(rf"{re.escape(name)}:(\d+)", trace)
    if file and line_number:
        return summarize(trace, f"{file}:{line_number[1]}")
    return summarize(trace, file)


def kind_in_output(output: str) -> Failure:
    """Return how a command that names no tests failed, going by all that it printed."""
    if re.search("|".join(_NEVER_RAN), output, re.MULTILINE):
        return "load"
    return "behaviour"
