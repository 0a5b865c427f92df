"""Tell which of a tool's problems were there before, though lines and files have moved."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable
from difflib import SequenceMatcher
from functools import cached_property

from agent_kit.journal import trees
from agent_kit.verify.change import Change, ChangedFile
from agent_kit.verify.checks.output import Problem

_RULE = re.compile(r"^(?:[A-Z]+\d+|\w+/[\w/]+)\b|[\[(][\w@/-]+[\])]$")


class _Edit:
    """One file's lines before and after."""

    def __init__(self, old_text: str, new_text: str) -> None:
        self.old_lines = [line.strip() for line in old_text.split("\n")]
        self.new_lines = [line.strip() for line in new_text.split("\n")]
        self._blocks = SequenceMatcher(None, self.old_lines, self.new_lines).get_opcodes()

    def place(self, line: int, is_old: bool) -> tuple[int, int | None]:
        """Return the number of a line's block, and its offset there if the block is unchanged."""
        for number, (tag, old_start, old_end, new_start, new_end) in enumerate(self._blocks):
            start, end = (old_start, old_end) if is_old else (new_start, new_end)
            if start < line <= end:
                return number, line - start if tag == "equal" else None
        return -1, 0

    def text(self, line: int, is_old: bool) -> str:
        lines = self.old_lines if is_old else self.new_lines
        return "".join(lines[max(0, line - 1) : line])


class Matcher:
    def __init__(self, change: Change) -> None:
        self.change = change
        self._edits: dict[str, _Edit] = {}  # by the file's new name

    def new_among(self, old: list[Problem], new: list[Problem]) -> list[Problem]:
        """Pair each old problem with at most one new one, and return the new that are left."""
        for key in (self._same_place, self._same_code, self._same_rule_and_place):
            old_keys = [key(problem, True) for problem in old]
            new_keys = [key(problem, False) for problem in new]
            old = _unpaired(old, old_keys, new_keys)
            new = _unpaired(new, new_keys, old_keys)
        return new

    def is_on_changed_line(self, problem: Problem) -> bool:
        edit = self._edit_of(problem.file)
        return edit is not None and edit.place(problem.line, is_old=False)[1] is None

    def _same_place(self, problem: Problem, is_old: bool) -> Hashable:
        """The same line, or the same edited block."""
        return self._place(problem, is_old), _without_figures(problem.message)

    def _same_code(self, problem: Problem, is_old: bool) -> Hashable:
        """A line that has moved, even to another file."""
        edit = self._edit_of(self._name_now(problem, is_old))
        text = edit and edit.text(problem.line, is_old)
        return text or self._place(problem, is_old), _without_figures(problem.message)

    def _same_rule_and_place(self, problem: Problem, is_old: bool) -> Hashable:
        """An untouched line, whose message names something that has been renamed."""
        file, block, offset = self._place(problem, is_old)
        rule = _RULE.search(problem.message)
        if not rule or offset is None:
            return is_old
        return file, block, offset, rule[0]

    def _place(self, problem: Problem, is_old: bool) -> tuple[str, int, int | None]:
        name = self._name_now(problem, is_old)
        if edit := self._edit_of(name):
            return (name, *edit.place(problem.line, is_old))
        return name, 0, problem.line

    def _name_now(self, problem: Problem, is_old: bool) -> str:
        if is_old:
            return self._new_names.get(problem.file, problem.file)
        return problem.file

    def _edit_of(self, name: str) -> _Edit | None:
        if name in self._files and name not in self._edits:
            old_names = [old for old, new in self._new_names.items() if new == name]
            before = self._files.get(old_names[0] if old_names else name, self._files[name])
            self._edits[name] = _Edit(before.old_text, self._files[name].new_text)
        return self._edits.get(name)

    @cached_property
    def _files(self) -> dict[str, ChangedFile]:
        change = self.change
        differences = trees.differences(change.project, change.old, change.new)
        return {item.name: ChangedFile(change, item) for item in differences}

    @cached_property
    def _new_names(self) -> dict[str, str]:
        """Each renamed file's new name, by its old one."""
        change = self.change
        if not any(file.difference.is_removed() for file in self._files.values()):
            return {}
        options = ("-r", "-z", "--relative", "-M", "--name-status", "--diff-filter=R")
        listing = trees.run_git(change.project, "diff-tree", *options, change.old, change.new)
        fields = listing.split("\0")
        return dict(zip(fields[1::3], fields[2::3]))


def _without_figures(message: str) -> str:
    """A message may give another line's number, or a length."""
    return re.sub(r"\b\d+\b", "", message)


def _unpaired(
    problems: list[Problem], keys: list[Hashable], other_keys: list[Hashable]
) -> list[Problem]:
    available = Counter(other_keys)
    left = []
    for problem, key in zip(problems, keys):
        if available[key]:
            available[key] -= 1
        else:
            left.append(problem)
    return left
