"""Read a reviewer's report: its labelled findings, its verdict, and whatever is left over."""

from __future__ import annotations

import re
from typing import NamedTuple

_LABELS = "blocker|suggestion|concern|stand-in|now real|verdict"
# A label opens a line, after any list or heading marks. What follows it tells it from a sentence.
_LABELLED = re.compile(
    rf"""(?x)
    [^a-zA-Z]{{0,12}}?
    (?:
        (?P<any_case>(?i:{_LABELS})) (?:\ ?\#?\d+)? (?:\ \([^)]*\))?
        (?: [*_`\]\ ]*: | [*_`\]]+ | \ +[-\u2013\u2014](?=\ ) | \s*$ )
        | (?P<capitals>{_LABELS.upper().replace(" ", "[ ]")})\b
    )
    (?:[*_]+(?=\s|$))? [\s:\u2013\u2014]* (?:-\ +)? (?P<text>.*)
    """
)
_NOTHING = r"(?i)\W*(?:none(?: found)?|n/a)?\W*"
_FENCE = r"\s*(?:```|~~~)\w*\s*"


class Line(NamedTuple):
    label: str  # in lower case; empty for text that belongs to no finding
    text: str


def read(report: str) -> list[Line]:
    """Return all that a report says. A finding takes in the lines below it, up to a blank one."""
    lines: list[Line] = []
    is_open = False
    for raw in report.splitlines():
        text = raw.strip()
        if not text or re.fullmatch(_FENCE, raw):
            is_open = is_open and not lines[-1].text
        elif match := _LABELLED.fullmatch(text):
            lines.append(Line((match["any_case"] or match["capitals"]).lower(), match["text"]))
            is_open = lines[-1].label != "verdict" or not lines[-1].text
        elif is_open:
            lines[-1] = Line(lines[-1].label, f"{lines[-1].text} {text}".strip())
        else:
            lines.append(Line("", text))
    return lines


def findings(report: str, label: str) -> list[str]:
    """Return the text of each finding with a label, such as "blocker"."""
    texts = [line.text for line in read(report) if line.label == label]
    return [text for text in texts if not re.fullmatch(_NOTHING, text)]


def verdict(report: str) -> str:
    """Return "pass" or "block", by the last verdict. Empty if there is none."""
    matches = [re.match(r"(?i)\W*(pass|block)", text) for text in findings(report, "verdict")]
    words = [match[1].lower() for match in matches if match]
    return words[-1] if words else ""
