"""A test as a person reads it, and the words for what it expects."""

from __future__ import annotations

ARROW = " \u2192 "  # between an input and its expected answer
MAX_CASES = 200  # a longer table is shown as written, and not case by case
# Each relation in words, and its opposite.
_RELATIONS = {
    "equals": ("{}", "anything but {}"),
    "above": ("more than {}", "at most {}"),
    "below": ("less than {}", "at least {}"),
    "at least": ("at least {}", "less than {}"),
    "at most": ("at most {}", "more than {}"),
    "about": ("about {}", "not about {}"),
    "contains": ("contains {}", "does not contain {}"),
    "among": ("one of {}", "none of {}"),
    "matches": ("matches {}", "does not match {}"),
    "length": ("has length {}", "does not have length {}"),
    "true": ("true, or not empty", "false, or empty"),
    "raises": ("an error {}", "no error {}"),
}


class Check:
    def __init__(self, name: str) -> None:
        self.name = name  # as the file has it
        self.lines: list[str] = []  # each is an input, or an expected answer


def expectation(subject: str, relation: str, expected: str = "", *, negated: bool = False) -> str:
    """Return a line such as `accuracy() -> at least 80`."""
    wording, opposite = _RELATIONS[relation]
    if negated:
        wording = opposite
    return subject + ARROW + wording.format(expected).strip()


def given(code: str) -> str:
    return f"Given {code}"


def as_written(code: str) -> str:
    return f"As written: {code}"
