"""Which test of a changed file is which earlier one, though it may have been renamed or moved."""

from __future__ import annotations

import re

from agent_kit.rules.outline import Block, Outline

_MIN_LIKENESS = 0.7  # of two bodies, for one to be the other under a new name


class Lineage:
    def __init__(
        self, old: Outline, new: Outline, ignored_lines: tuple[set[int], set[int]]
    ) -> None:
        """`ignored_lines` are those of each version that do not count towards a likeness."""
        self._old = old
        self._new = new
        self._ignored_lines = ignored_lines
        self._old_by_name = _by_name(old)
        self._new_by_name = _by_name(new)
        self._gone = [block for block in old.blocks if block.full_name not in self._new_by_name]
        self._come = [block for block in new.blocks if block.full_name not in self._old_by_name]
        self._counterparts: dict[Block, Block | None] = {}
        self._bodies: dict[Block, set[tuple[str, str]]] = {}

    def earlier(self, block: Block) -> Block | None:
        """Return what a block of the new version was in the old. None if it is new."""
        if block is self._new.file:
            return self._old.file if self._old.text.strip() else None
        if block not in self._counterparts:
            self._counterparts[block] = self._counterpart(block)
        old = self._counterparts[block]
        if old and old.kind == "helper" and block.kind == "test":
            return None  # it did not run as a test
        return old

    def _counterpart(self, block: Block) -> Block | None:
        namesakes = self._old_by_name.get(block.full_name)
        if not namesakes:
            return self._best_match(block, self._gone, self._come)
        twins = self._new_by_name[block.full_name]
        if len(twins) == len(namesakes):
            return namesakes[twins.index(block)]
        if self._new.language == "py" and block is twins[-1]:
            return namesakes[-1]  # the last definition of a name replaces the others
        return self._best_match(block, namesakes, twins)

    def _best_match(self, block: Block, olds: list[Block], rivals: list[Block]) -> Block | None:
        """Return the old block that is most like this one, and that no rival is more like."""
        for old in sorted(olds, key=lambda old: -self._likeness(old, block)):
            likeness = self._likeness(old, block)
            if likeness < _MIN_LIKENESS:
                break
            if all(self._likeness(old, rival) <= likeness for rival in rivals):
                return old
        return None

    def _likeness(self, old: Block, new: Block) -> float:
        """Return the share of two bodies that is the same, and one more for the same name."""
        if old.kind != new.kind:
            return 0
        first = self._body(self._old, old, self._ignored_lines[0])
        second = self._body(self._new, new, self._ignored_lines[1])
        return 2 * len(first & second) / (len(first) + len(second) or 1) + (old.name == new.name)

    def _body(self, outline: Outline, block: Block, ignored: set[int]) -> set[tuple[str, str]]:
        """Return the pairs of neighbouring words in a block, less its name."""
        if block not in self._bodies:
            start = outline.start_of_body(block)
            first = outline.line_at(start)
            text = outline.text[start : outline.offsets[first + 1]]
            for index in range(first + 1, block.end):
                if index not in ignored and outline.lines[index].strip():
                    text += outline.text_of(index, index + 1)
            words = ["", *re.findall(r"\w+", text)]
            self._bodies[block] = set(zip(words, words[1:]))
        return self._bodies[block]


def _by_name(outline: Outline) -> dict[tuple[str, ...], list[Block]]:
    blocks: dict[tuple[str, ...], list[Block]] = {}
    for block in outline.blocks:
        blocks.setdefault(block.full_name, []).append(block)
    return blocks
