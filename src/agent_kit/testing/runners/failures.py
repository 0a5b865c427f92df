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
    r"^(?:ERROR: )?[uU]sage: |No rule to make target|Missing script",
    r"\berror(?:\[E\d+\]| [A-Z]{2,3}\d{4}):|^\S+\.\w+:\d+:\d+: (?:fatal )?[eE]rror\b",
)
_COLOUR = r"\x1b\[[\d;?]*[A-Za-z]"
_RUNNER_FAILURE = r"^(?:FAIL\b|not ok | *\d+ failing| *1\) |\[ERROR\] |\*\* \()"
_COMPILER_ERROR = (
    r"^error(?:\[\w+\])?:|^\S+[:(]\d+[:,]\d+\)?:? (?:- )?(?:fatal )?[eE]rror\b|^\S+:\d+\n.*\n *\^"
)
_ANY_FAILURE = (
    r"^(?!npm |.*\b(?:0|[nN]o) (?:error|fail)).*"
    r"(?:(?:Error|Exception)\b|\b(?:error|ERROR|FAILED|[fF]ailed|panic)\b|\[E\])"
)
MAX_SEARCHED = 2_000_000  # characters
_TASK_PREFIX = r"(?m)^[\w@/.-]+[: ](?:test|build|lint|type)[\w:-]*: "  # from turbo or pnpm
_NOISE = r"\s*$|\s+at |npm (?:error|ERR!) "
MAX_EXCERPT = 12  # lines


def without_colours(text: str) -> str:
    return re.sub(_COLOUR, "", text)


def summarize(message: str, place: str = "") -> str:
    """Return where a test failed and the start of its message, without colours or stack frames."""
    lines = []
    for line in without_colours(message[:5000]).splitlines():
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


def excerpt(output: str, has_failed_tests: bool = False) -> str:
    """Return the output from the first line that looks like a failure, or else its last lines.

    Where tests failed too, most such lines are theirs, so only a compiler's error is looked for.
    """
    patterns = [f"{_RUNNER_FAILURE}|{_COMPILER_ERROR}", _ANY_FAILURE]
    if has_failed_tests:
        patterns = [_COMPILER_ERROR]
    output = re.sub(_TASK_PREFIX, "", output[-MAX_SEARCHED:])
    for pattern in patterns:
        if failure := re.search(pattern, output, re.MULTILINE):
            return beginning(output[failure.start() :])
    return "\n".join(_telling_lines(output[-20_000:])[-MAX_EXCERPT:])


def beginning(text: str) -> str:
    """Return the first lines of a text that say something."""
    return "\n".join(_telling_lines(text[:20_000])[:MAX_EXCERPT])


def _telling_lines(text: str) -> list[str]:
    """Return the lines that are not blank, stack frames or npm's account of itself."""
    return [line[:200] for line in text.splitlines() if not re.match(_NOISE, line)]
