"""The kind of proof that a step of PLAN.md has: what it says, or else what it looks like."""

from __future__ import annotations

import re

from agent_kit import source
from agent_kit.step import Step

# "Split the bill" and "Rename a list" are features, so a verb alone does not tell.
_RESTRUCTURES = r"(?i)(?:extract|rename|move|split|inline|simplify|tidy|clean up|restructure) "
_CODE_WORD = r"(?i)\b(?:function|helper|module|method|constant|variable)s?\b|\w\(\)"


def read(step: Step, value: str) -> None:
    """Take in a Proof line. One in other words is only a note."""
    if re.search(r"(?i)\b(?:earlier|already)\b", value):
        step.is_built_earlier = True
    if re.match(r"(?i)\W*(?:refactor|same results)", value):
        step.proof = "refactoring"
    elif re.match(r"(?i)\W*(?:doc(?:s|ument|umentation)|prose)\b", value):
        step.proof = "document"
    elif re.match(r"(?i)\W*tests?\b", value):
        step.proof = "tests"


def settle(step: Step) -> None:
    """Give a step its kind, once all its lines are read."""
    step.has_only_prose = bool(step.paths) and all(map(_is_prose, step.paths))
    if step.proof:
        return
    step.proof = "tests"
    if step.has_only_prose and not step.tests:
        step.proof = "document"
    elif _sounds_like_a_refactoring(step.title):
        step.proof = "refactoring"


def _is_prose(path: str) -> bool:
    is_folder = "." not in path.rpartition("/")[2]
    return not source.is_code(path) or (is_folder and source.is_documentation(f"{path}/"))


def _sounds_like_a_refactoring(title: str) -> bool:
    if re.search(r"(?i)\brefactor", title):
        return True
    return bool(re.match(_RESTRUCTURES, title) and re.search(_CODE_WORD, title))
