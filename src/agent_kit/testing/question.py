"""A question about the tests on older code, and its answer."""

from __future__ import annotations

from agent_kit.testing.results import WHOLE, Result, holders_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Question:
    """Which tests are in question: some by id, all of some files, or the whole suite."""

    def __init__(self, tests: Iterable[str], files: Iterable[str] = ()) -> None:
        self.tests = list(tests)  # each has a result in the working tree
        self.files = list(files)
        self.is_whole = False
        self.needs_copy = False  # what was seen in the real tree is to be checked
        self.is_for_proof = False  # a failure will count in the change's favour

    @classmethod
    def whole(cls) -> Question:
        question = cls([])
        question.is_whole = True
        return question

    def is_empty(self) -> bool:
        return not (self.tests or self.files or self.is_whole)

    def narrowed(self, tests: list[str], files: list[str]) -> Question:
        question = Question(tests, files)
        question.is_whole = self.is_whole
        question.needs_copy = self.needs_copy
        question.is_for_proof = self.is_for_proof
        return question

    def tests_among(self, results: dict[str, Result]) -> list[str]:
        if self.is_whole:
            return list(results)
        wanted = set(self.tests)
        files = set(self.files)
        return [test for test, result in results.items() if test in wanted or result.file in files]

    def keys(self, results: dict[str, Result]) -> set[str]:
        """Return all that would be in doubt if there were no answer: test ids and files."""
        return {*self.tests_among(results), *self.files} or {WHOLE}


class Answer:
    """The results that can be believed. A test with no result and no doubt was not there."""

    def __init__(self) -> None:
        self.results: dict[str, Result] = {}
        self.doubts: dict[str, str] = {}  # why a test's result, or a file's, is not known
        self.whole_ids: dict[str, str] = {}  # by test, the id of its suite as a whole
        self.is_unreached = False  # no test was seen to load the code that differs

    def has_passed(self, test_id: str) -> bool:
        return test_id in self.results and self.results[test_id].status == "passed"

    def is_known_not_to_pass(self, test_id: str) -> bool:
        """Tell whether a test failed, or could not run because something that holds it failed."""
        if test_id in self.doubts:
            return False
        result = self.results.get(test_id) or self.stand_in(test_id)
        return result is not None and result.status == "failed"

    def stand_in(self, test_id: str) -> Result | None:
        """Return the failure of a test's file or package, which kept the test from running."""
        for name in (*holders_of(test_id), self.whole_ids.get(test_id, WHOLE)):
            if name in self.results and self.results[name].status == "failed":
                return self.results[name]
        return None
