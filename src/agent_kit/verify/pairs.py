"""Match each test as it was with the test that it has become."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property

from agent_kit.verify.code import assertions
from agent_kit.verify.code.assertions import Assertion, Helpers
from agent_kit.verify.code.outline import Definition, Outline
from agent_kit.verify.outlines import Outlines

MIN_LIKENESS = 0.6


class Pairs:
    """The tests of the changed files."""

    def __init__(self, outlines: Outlines) -> None:
        self.outlines = outlines
        old_files = [old for old, _ in outlines.of_tests]
        new_files = [new for _, new in outlines.of_tests]
        self.old = [test for file in old_files for test in file.of_kind("test")]
        self.new = [test for file in new_files for test in file.of_kind("test")]
        self._helpers = {**_helpers_by_file(old_files), **_helpers_by_file(new_files)}
        self._assertions: dict[Definition, list[Assertion]] = {}

    @cached_property
    def successors(self) -> dict[Definition, Definition]:
        """What each old test has become. One that was removed has no entry."""
        pairs: dict[Definition, Definition] = {}
        ways: list[Callable[[Definition], Hashable]] = [
            lambda test: (test.outline.file, test.full_name, test.words),
            lambda test: (test.outline.file, test.full_name),
            lambda test: self.outlines.renamed(word for part in test.body for word in part.words),
            lambda test: test.full_name,
            lambda test: test.name,
        ]
        for key in ways:
            free: dict[Hashable, list[Definition]] = {}
            for test in self._unpaired(pairs):
                free.setdefault(key(test), []).append(test)
            for test in self.old:
                if test not in pairs and free.get(key(test)):
                    pairs[test] = free[key(test)].pop(0)
        self._pair_by_likeness(pairs)
        return pairs

    @cached_property
    def added(self) -> list[Definition]:
        return self._unpaired(self.successors)

    @cached_property
    def edited(self) -> list[Definition]:
        """The old tests that are gone, or that differ in themselves or in a helper."""
        changed_helpers: set[str] = set()
        for versions in self.outlines.of_tests:
            old, new = ({(item.name, item.words) for item in _functions(side)} for side in versions)
            changed_helpers.update(name for name, _ in old ^ new)
        return [
            test
            for test in self.old
            if test not in self.successors
            or self.successors[test].words != test.words
            or not changed_helpers.isdisjoint(test.words)
        ]

    @cached_property
    def written(self) -> list[Definition]:
        """The new tests, and what the edited ones have become."""
        successors = [self.successors[test] for test in self.edited if test in self.successors]
        return [*successors, *self.added]

    def assertions(self, test: Definition) -> list[Assertion]:
        if test not in self._assertions:
            self._assertions[test] = assertions.of(test, self._helpers[test.outline])
        return self._assertions[test]

    def _unpaired(self, pairs: dict[Definition, Definition]) -> list[Definition]:
        taken = set(pairs.values())
        return [test for test in self.new if test not in taken]

    def _pair_by_likeness(self, pairs: dict[Definition, Definition]) -> None:
        free = {test: _shingles(test.words) for test in self._unpaired(pairs)}
        for test in self.old:
            if test in pairs or not free:
                continue
            own = _shingles(self.outlines.renamed(test.words))
            scores = {other: len(own & free[other]) / len(own | free[other]) for other in free}
            best = max(scores, key=scores.__getitem__)
            if scores[best] >= MIN_LIKENESS:
                pairs[test] = best
                del free[best]


def _shingles(words: tuple[str, ...]) -> set[tuple[str, str]]:
    return set(zip(words, words[1:]))


def _functions(outline: Outline) -> list[Definition]:
    product = set(outline.product)
    functions = [item for item in outline.of_kind("function") if item.statement not in product]
    return [item for item in functions if all(owner.kind != "test" for owner in item.owners)]


def _helpers_by_file(outlines: list[Outline]) -> dict[Outline, Helpers]:
    """Return the helpers that each file's tests may call. Its own come before any other's."""
    own = {outline: {item.name: item for item in _functions(outline)} for outline in outlines}
    shared = {name: item for helpers in own.values() for name, item in helpers.items()}
    return {outline: {**shared, **helpers} for outline, helpers in own.items()}
