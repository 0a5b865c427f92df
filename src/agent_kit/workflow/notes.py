"""What the agent puts on record for a gate to judge, with `kit.py note`. It outlives /clear."""

from __future__ import annotations

import re

from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.project import Project
from agent_kit.workflow import timeline
from agent_kit.workflow.definition import NOTE_KINDS
from agent_kit.workflow.position import Position

STARTED = "started: "  # before a command, for its fingerprint
SAME_IDEA_SHARE = 0.7  # of their words in common, at which two ideas are one
_FILLER = {"the", "a", "an", "is", "are", "it", "of", "in", "to", "maybe", "perhaps", "that"}


class Fault:
    """A slip that could be made in the code, as a replacement of some text in a file."""

    def __init__(self, file: str, old: str, new: str) -> None:
        self.file = file
        self.old = old
        self.new = new

    def __str__(self) -> str:
        return f"{self.file}: `{self.old}` to `{self.new}`"

    def inject(self, project: Project, tree: str) -> tuple[str, str]:
        """Return the file's name from the project's root, and its text in `tree` with the fault."""
        from agent_kit.testing import test_files

        name = project.relative(project.path(self.file))
        is_in_tree = not name.startswith("..") and trees.has_file(project, tree, name)
        if not is_in_tree or test_files.belongs_to_tests(name):
            raise KitError(f"A fault goes in the project's own code, and {self.file} is not that.")
        text = trees.read_blob(project, f"{tree}:./{name}")
        if text.count(self.old) != 1:
            raise KitError(
                f"`{self.old}` has to be in {self.file} exactly once, before and now. It is there "
                f"{text.count(self.old)} times."
            )
        return name, text.replace(self.old, self.new)


def add(position: Position, kind: str, words: list[str]) -> None:
    run = position.run
    words = _parse(position, kind, words)
    earlier = run.notes.of_kind(kind)
    if kind == "fault":  # one that cannot be injected would hold the gate shut for good
        Fault(*words).inject(position.project, run.baselines.start_tree)
    if kind == "tried":
        for (idea,) in earlier:
            if _is_same_idea(idea, words[0]):
                raise KitError(
                    f'That was tried already, or begun: "{idea}". If it failed, think of another '
                    "cause. If you were interrupted, go on with it: it needs no second note."
                )
    kept = [note for note in earlier if not _replaces(kind, words, note)]
    run.notes.replace(kind, [*kept, words])
    run.approvals.withdraw_card()
    timeline.add(position.project, run, f"Noted, {kind}: {words[0][:200]}")


def fingerprint(text: str) -> str:
    """Return a checksum to remember a command or a document by. Its text may hold a secret."""
    import zlib

    return str(zlib.crc32(" ".join(text.split()).encode(errors="replace")))


def _parse(position: Position, kind: str, words: list[str]) -> list[str]:
    phase = position.phase
    if kind not in phase.note_kinds:
        taken = ", ".join(phase.note_kinds) or "none"
        raise KitError(f"{phase.title} takes no note of that kind. It takes: {taken}.")
    expected = NOTE_KINDS[kind]
    if len(expected) == 1:
        words = [" ".join(words)]
    if len(words) != len(expected) or not words[0].strip():
        raise KitError(f"Write it as: note {kind} {' '.join(expected)}, each in quotes.")
    return words


def _replaces(kind: str, new: list[str], old: list[str]) -> bool:
    """Tell whether a note is a new form of an earlier one. None can simply be dropped."""
    if kind in ("preview", "benchmark"):
        return True  # there is only ever one
    if kind == "fault":
        return new[:2] == old[:2]
    return new[:1] == old[:1]


def _is_same_idea(one: str, other: str) -> bool:
    first = _key_words(one)
    second = _key_words(other)
    return len(first & second) >= SAME_IDEA_SHARE * len(first | second)


def _key_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower())) - _FILLER
