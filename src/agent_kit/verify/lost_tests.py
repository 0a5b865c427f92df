"""Tests that went or went soft. One that was only renamed, moved or split is not news."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from agent_kit.verify import weakening
from agent_kit.verify.code import tokens
from agent_kit.verify.code.assertions import Assertion
from agent_kit.verify.code.outline import Definition
from agent_kit.verify.finding import Finding, Kind
from agent_kit.verify.pairs import Pairs

MIN_FEATURE = 4  # statements


class LostTests:
    """
    why_silent     says why a new test does not run. Empty if it does, or if that is not known
    is_elsewhere   tells whether a test file that did not change has some lines of code
    """

    def __init__(
        self,
        pairs: Pairs,
        why_silent: Callable[[Definition, Definition], str],
        is_elsewhere: Callable[[list[str]], bool],
    ) -> None:
        self.pairs = pairs
        self.outlines = pairs.outlines
        self.is_elsewhere = is_elsewhere
        self.went_with_code = 0  # tests that were removed with what they tested
        reasons = {old: why_silent(old, new) for old, new in pairs.successors.items()}
        self._silenced = {old: reason for old, reason in reasons.items() if reason}
        self._silent = {pairs.successors[test] for test in self._silenced}

    def find(self) -> list[Finding]:
        findings = []
        for test, reason in self._silenced.items():
            successor = self.pairs.successors[test]
            findings.append(_finding("gone", successor, f"{test.label} {reason}"))
        for test in self.pairs.edited:
            if test not in self._silenced and (finding := self._judge(test)):
                findings.append(finding)
        return findings

    def _judge(self, test: Definition) -> Finding | None:
        successor = self.pairs.successors.get(test)
        if not successor and self._uses_removed_code(test):
            self.went_with_code += 1
            return None
        if successor and (mark := weakening.new_excuse(test, successor)):
            return _finding("soft", successor, f"{test.label} is now {mark}")
        own = [item for item in self.pairs.assertions(test) if item.strength]
        own = [item for item in own if tokens.words(item.claim.subject)[-1:] != ("err",)] or own
        if not successor and not self.pairs.assertions(test):
            return self._judge_by_calls(test)
        lost = [item for item in own if not self._is_kept(item, successor)]
        if not lost:
            return None
        if not successor:
            is_replaced = bool(self.pairs.added and self._new_assertions) or self._has_less_code()
            text = f"{test.label} was removed, and no other test has {lost[0].quote()}"
            return Finding("replaced" if is_replaced else "gone", text, test.outline.file)
        if reason := next(filter(None, (self._how_weakened(item, successor) for item in lost)), ""):
            return _finding("soft", successor, f"{test.label} checks less: {reason}")
        has_others = any(item.test is successor for item in self._new_assertions)
        kind: Kind = "replaced" if has_others or self._has_less_code() else "soft"
        return _finding(kind, successor, f"{test.label} no longer has {lost[0].quote()}")

    def _judge_by_calls(self, test: Definition) -> Finding | None:
        """A removed test may have asserted through a helper that is in some other file."""
        calls = {name for part in test.body for name in tokens.called(part.tokens)}
        values = {value for part in test.body for value in tokens.literals(part.tokens)}
        needed = set(self.outlines.renamed(calls | values))
        running = [other for other in self.pairs.new if other not in self._silent]
        if not calls or any(needed <= self._values_around(other) for other in running):
            return None
        is_replaced = bool(self.pairs.added) or self._has_less_code()
        kind: Kind = "replaced" if is_replaced else "gone"
        return Finding(kind, f"{test.label} was removed", test.outline.file)

    def _has_less_code(self) -> bool:
        """Tell whether the change takes a feature out, so that its tests are likely to follow."""
        old, new = (
            sum(len(file[side].product) for file in self.outlines.of_product) for side in (0, 1)
        )
        return old - new >= MIN_FEATURE

    def _is_kept(self, old: Assertion, successor: Definition | None) -> bool:
        own = self.pairs.assertions(successor) if successor else []
        key = self.outlines.renamed(old.key)
        same = [item for item in own if item.key == key or self._is_same_text(old, item)]
        if same:
            return any(not weakening.how(old, item) for item in same)
        if not self.outlines.removed.isdisjoint(tokens.names(old.inputs)):
            return True
        if any(self._implies(item, old) for item in own):
            return True
        return self._is_replaced(old, own) or self._is_duplicate(old, key)

    def _is_same_text(self, old: Assertion, new: Assertion) -> bool:
        return not old.is_in_helper and self.outlines.renamed(old.text) == new.text

    def _implies(self, new: Assertion, old: Assertion) -> bool:
        """Tell whether a stronger assertion on the same thing made the old one needless."""
        subject = set(self.outlines.renamed(tokens.names(old.claim.subject))) & self._variables(old)
        is_about_it = subject <= tokens.names(new.inputs) and self._is_related(old, new)
        return new.strength > old.strength and is_about_it

    def _variables(self, assertion: Assertion) -> set[str]:
        return tokens.names(assertion.claim.subject) - set(tokens.called(assertion.claim.subject))

    def _is_replaced(self, old: Assertion, own: list[Assertion]) -> bool:
        """Tell whether something new, in this test or another, checks as much about the same."""
        values = set(self.outlines.renamed(tokens.literals(old.inputs)))
        rivals = [item for item in self._new_assertions if item in own]
        for new in self._new_assertions:
            has_values = bool(values) and values <= self._values_around(new.test)
            is_alone = len(rivals) == 1 and new in rivals
            is_in_its_place = self._is_related(old, new) or (is_alone and new.is_in_helper)
            if (has_values or is_in_its_place) and not weakening.how(old, new):
                is_outdone = any(self._is_closer(old, other, new) for other in rivals)
                if has_values or not is_outdone:
                    return True
        return any(self._is_handed_on(old, values, test) for test in self._written_tests)

    def _is_closer(self, old: Assertion, rival: Assertion, new: Assertion) -> bool:
        """Tell whether a weaker rival is plainly what became of the old assertion."""
        subject = self.outlines.renamed(tokens.words(old.claim.subject))
        has_subject = tokens.words(rival.claim.subject) == subject
        return (
            has_subject
            and tokens.words(new.claim.subject) != subject
            and new.test is not rival.test
        )

    def _is_handed_on(self, old: Assertion, values: set[str], test: Definition) -> bool:
        """Tell whether its values now go to a helper in some file that did not change."""
        expected = set(tokens.literals(old.claim.expected))
        for statement in test.body:
            callees = tokens.called(statement.tokens)[:1]
            is_bare_call = callees and tokens.find(statement.tokens, ("=", "==", "===")) is None
            is_new = is_bare_call and callees[0] not in old.test.words
            is_read = any(item.statement is statement for item in self.pairs.assertions(test))
            if is_new and not is_read and expected and values <= set(statement.words):
                return True
        return False

    def _is_duplicate(self, old: Assertion, key: tuple[str, ...]) -> bool:
        needed = set(key) & set(tokens.literals(old.inputs))
        running = [test for test in self.pairs.new if test not in self._silent]
        for test in (test for test in running if needed.issubset(test.words)):
            if any(item.key == key and item.strength for item in self.pairs.assertions(test)):
                return True
        outline = old.test.outline
        starts = {outline.text.rfind("\n", 0, token.start) + 1 for token in old.inputs}
        lines = [outline.text[start:].partition("\n")[0].strip() for start in sorted(starts)]
        return self.is_elsewhere(lines)

    def _is_related(self, old: Assertion, new: Assertion) -> bool:
        if old.claim.is_about_an_error() and new.claim.is_about_an_error():
            return new.test is self.pairs.successors.get(old.test) or self._shares_calls(old, new)
        if self._shares_calls(old, new):
            return True
        is_same_test = new.test is self.pairs.successors.get(old.test)
        return is_same_test and not tokens.names(old.inputs).isdisjoint(self._variables(new))

    def _shares_calls(self, old: Assertion, new: Assertion) -> bool:
        return not new.calls().isdisjoint(self.outlines.renamed(old.calls()))

    def _how_weakened(self, old: Assertion, successor: Definition) -> str:
        candidates = [
            item
            for item in self.pairs.assertions(successor)
            if self._is_same_text(old, item)
            or item.key == old.key
            or (item.key not in self._old_keys and self._is_related(old, item))
        ]
        reasons = filter(None, (weakening.how(old, item) for item in candidates))
        return next(reasons, "")

    def _uses_removed_code(self, test: Definition) -> bool:
        removed = self.outlines.removed
        words = {piece for word in test.words for piece in re.split(r"[./\"]", word)}
        return not removed.isdisjoint(words)

    def _values_around(self, test: Definition) -> set[str]:
        """Return the values in a test, and in the tables and fixtures of its file that it uses."""
        values = set(test.words)
        for block in (test.statement, *test.statement.ancestors()):
            values.update(block.words)
            for part in block.earlier():
                definition = test.outline.definitions.get(part)
                names = {definition.name} if definition else tokens.names(part.tokens[:2])
                is_set_up = any(re.match("(?i)before|set_?up", name) for name in names)
                is_used = not values.isdisjoint(names - {"const", "let", "var"})
                if (is_set_up or is_used) and not (definition and definition.kind == "test"):
                    values.update(tokens.literals(part.all_tokens))
        return values

    @cached_property
    def _written_tests(self) -> list[Definition]:
        return [test for test in self.pairs.written if test not in self._silent]

    @cached_property
    def _old_keys(self) -> set[tuple[str, ...]]:
        own = (item for test in self.pairs.edited for item in self.pairs.assertions(test))
        return {self.outlines.renamed(item.key) for item in own}

    @cached_property
    def _new_assertions(self) -> list[Assertion]:
        own = (item for test in self._written_tests for item in self.pairs.assertions(test))
        return [item for item in own if item.key not in self._old_keys and item.strength]


def _finding(kind: Kind, test: Definition, text: str) -> Finding:
    return Finding(kind, text, test.outline.file, test.line)
