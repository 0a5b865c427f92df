"""What the agent puts on record for a gate to judge, with `kit.py note`. It outlives /clear."""

from __future__ import annotations

import re

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.flow.evidence import belongs_to_tests
from agent_kit.flow.position import Position
from agent_kit.flow.run import log
from agent_kit.flow.workflow import NOTES
from agent_kit.project import Project

_ONLY_ONE = ("preview", "benchmark")
ALIKE = 0.7  # the share of words in common at which two ideas are one
_FILLER = {"the", "a", "an", "is", "are", "it", "of", "in", "to", "maybe", "perhaps", "that"}


def add(at: Position, kind: str, words: list[str]) -> str:
    if kind not in at.phase.notes:
        raise KitError(
            f"{at.phase.title} takes no note of that kind. It takes: "
            f"{', '.join(at.phase.notes) or 'none'}."
        )
    words = [" ".join(words)] if len(NOTES[kind]) == 1 else words
    if len(words) != len(NOTES[kind]) or not words[0].strip():
        raise KitError(f"Write it as: note {kind} {' '.join(NOTES[kind])}, each in quotes.")
    if kind == "fault":  # one that cannot be injected would hold the gate shut for good
        with_fault(at.project, at.run.first, *words)
    notes = at.run.notes.setdefault(kind, [])
    if kind == "tried" and (twin := next((old for (old,) in notes if _alike(old, words[0])), "")):
        raise KitError(f'That was tried already: "{twin}". Think of another cause.')
    # A criterion or a fault that is noted again replaces its earlier form. None can be dropped.
    key = slice(2 if kind == "fault" else 1)
    notes[:] = [] if kind in _ONLY_ONE else [old for old in notes if old[key] != words[key]]
    notes.append(words)
    at.run.pending = {}
    log(at.project, at.run, f"Noted, {kind}: {words[0][:200]}")
    return "Noted."


def with_fault(project: Project, tree: str, file: str, old: str, new: str) -> tuple[str, str]:
    """A file's name from the project's root, and its text in a git tree with the fault put in."""
    name = project.relative(project.path(file))
    text = git.ask(project.root, "cat-file", "blob", f"{tree}:./{name}")
    if text is None or name.startswith("..") or belongs_to_tests(name):
        raise KitError(f"A fault goes in the project's own code, and {file} is not that.")
    if text.count(old) != 1:
        raise KitError(
            f"`{old}` has to be in {file} exactly once, before and now. It is there "
            f"{text.count(old)} times."
        )
    return name, text.replace(old, new)


def _alike(one: str, other: str) -> bool:
    first, second = (set(re.findall(r"\w+", text.lower())) - _FILLER for text in (one, other))
    return len(first & second) >= ALIKE * len(first | second)
