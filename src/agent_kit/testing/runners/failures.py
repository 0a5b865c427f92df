"""Put a test's failure in a few lines."""

from __future__ import annotations

import re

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
