"""The gate that a fix has to pass: a test fails on the old code, and passes on the new."""

from __future__ import annotations

import posixpath
import re

from agent_kit.journal import trees
from agent_kit.testing.question import Answer, Question
from agent_kit.testing.results import WHOLE, Result
from agent_kit.wording import listed
from agent_kit.workflow.gates import GateResult, doubt, failed, passed
from agent_kit.workflow.gates.acceptance import describe_failure
from agent_kit.workflow.gates.missing_tests import written_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agent_kit.workflow.evidence import Evidence, Results

_NO_PROOF = "No test fails on the old code and passes on the new."
_WRITE_ONE = "Write one that shows the fault through code that was already there."
_OUTAGE = (
    r"(?i)connect|refused|timed? ?out|unreachable|unavailable|no such (?:file|table|host)"
    r"|no module named|cannot find (?:module|package)|ENOENT|in use"
)
_UNKNOWN_NAME = r"\b(?:Name|Attribute|Import|Reference|Type|NoMethod|Argument)Error\b"
# Files that say what a test command does.
_DEFINITIONS = ("Makefile", "makefile", "GNUmakefile", "justfile", "package.json", "Rakefile")


def fails_on_old_code(evidence: Evidence) -> GateResult:
    return _Fix(evidence).judge()


def _describe_tests(proof: list[str]) -> str:
    if len(proof) == 1:
        return f"{proof[0]} fails on the old code and passes now."
    return f"{listed(proof, 3)} fail on the old code and pass now."


def is_wrong_answer(result: Result) -> bool:
    return result.failure == "behaviour" and not re.search(_UNKNOWN_NAME, result.detail)


def _is_newly_written(test: str, old_text: str, new_text: str) -> bool:
    name = written_name(test, new_text)
    return name in new_text and name not in old_text


class _Fix:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.results = evidence.results
        self.start = evidence.suites.start_tree
        self.changed = evidence.changed_code(self.start)
        old_tree = evidence.suites.with_new_tests(self.start)
        self.changed_tests = trees.changed(evidence.project, self.start, old_tree)
        self.fixed_files = trees.changed_code(evidence.project, old_tree, evidence.tree)
        self.has_fix = self._is_more_than_comments(old_tree)
        self.edited: Results = {
            test: result
            for test, result in self.results.items()
            if result.file in self.changed_tests
        }
        self.old = Answer()
        self.tried: list[str] = []

    def _is_more_than_comments(self, old_tree: str) -> bool:
        from agent_kit.testing.comments import is_same_code

        project = self.evidence.project
        return any(
            not item.is_edit() or not is_same_code(item.name, *item.texts(project))
            for item in trees.differences(project, old_tree, self.evidence.tree)
            if item.name in self.fixed_files
        )

    def judge(self) -> GateResult:
        if self.has_fix:
            for question in self._questions():
                if proof := self._try(question):
                    return passed(*self._describe(proof))
            if proof := self._try_with_new_names():
                note = "The old code was given the new names that the test's file imports."
                return passed(_describe_tests(proof), note)
        return failed(self._why_not())

    def _questions(self) -> Iterator[Question]:
        """Yield the tests to try, the likeliest and cheapest first."""
        new = self._seemingly_new()
        yield Question(new)
        yield Question(test for test in self.edited if test not in new)
        has_loaded = not any(map(self._old_failure, self.tried))
        if has_loaded and not self._failing() and not self.old.doubts:
            yield Question.whole()

    def _seemingly_new(self) -> list[str]:
        project = self.evidence.project
        texts = {
            difference.name: difference.texts(project)
            for difference in trees.differences(project, self.start, self.evidence.tree)
            if difference.is_edit() and difference.name in self.changed_tests
        }
        return [
            test
            for test, result in self.edited.items()
            if result.file not in texts or _is_newly_written(test, *texts[result.file])
        ]

    def _failing(self) -> Results:
        """Return the failures that may be the work's own: in its tests, or of a whole build."""
        return {
            test: result
            for test, result in self.results.items()
            if result.status in ("failed", "flaky")
            and (test in self.edited or (not result.file and "::" not in test))
        }

    def _try(self, question: Question) -> list[str]:
        """Return the tests that show the fault."""
        question.tests = [test for test in question.tests if self._passes(test)]
        tests = [test for test in question.tests_among(self.results) if self._passes(test)]
        if not tests:
            return []
        answer = self.evidence.on_old_code(question, self.start)
        self.old.results.update(answer.results)
        self.old.whole_ids.update(answer.whole_ids)
        self.old.doubts.update(
            {test: answer.doubts[test] for test in tests if test in answer.doubts}
        )
        self.tried += [test for test in tests if test not in self.tried]
        self._check_for_outages([test for test in tests if self._shows_a_fault(test)])
        return [test for test in tests if self._shows_a_fault(test)]

    def _try_with_new_names(self) -> list[str]:
        """Try again the tests whose file did not load, since another in it may use a new name."""
        from agent_kit.testing import old_trees

        evidence = self.evidence
        unloaded = [test for test in self.tried if test not in self.old.results]
        unloaded = [test for test in unloaded if test in self.edited and self._old_failure(test)]
        if not unloaded:
            return []
        tree = old_trees.with_new_names(evidence.project, self.start, evidence.tree)
        if tree == self.start:
            return []
        old = evidence.on_old_code(Question(unloaded), tree)
        proof = [
            test for test in unloaded if test in old.results and old.is_known_not_to_pass(test)
        ]
        # An error, unlike a wrong answer, may come from putting the two together.
        return [test for test in proof if is_wrong_answer(old.results[test])]

    def _check_for_outages(self, proof: list[str]) -> None:
        """Try again the tests that may have failed only for want of a service or a package."""
        failures = filter(None, map(self._old_failure, proof))
        if not proof or not all(re.search(_OUTAGE, failure.detail) for failure in failures):
            return
        question = Question(proof)
        question.needs_copy = True
        again = self.evidence.on_old_code(question, self.start)
        self.old.results.update(
            {test: again.results[test] for test in proof if again.has_passed(test)}
        )

    def _passes(self, test: str) -> bool:
        return self.results[test].status == "passed"

    def _old_failure(self, test: str) -> Result | None:
        if self.old.is_known_not_to_pass(test):
            return self.old.results.get(test) or self.old.stand_in(test)
        # An assertion in a callback may be reported against the whole run, and its test as passed.
        whole = self.old.whole_ids.get(test, WHOLE)
        error = self.old.results.get(whole)
        if not error or whole in self.results or not self.old.has_passed(test):
            return None
        name = posixpath.basename(self.results[test].file)
        if test in self.edited and is_wrong_answer(error) and name in error.detail:
            return error
        return None

    def _shows_a_fault(self, test: str) -> bool:
        """Tell whether a test fails on the old code, other than by asking it for something new."""
        failure = self._old_failure(test)
        if not failure:
            return False
        if self._has_only_a_crash(test) and self._changed_command(test):
            return False
        if not self.changed_tests and not self.evidence.suites.is_exit_status(test):
            return True  # the tests are as they were, so whatever kept it from passing was a fault
        return failure.failure == "behaviour"

    def _has_only_a_crash(self, test: str) -> bool:
        """Tell whether all that is known of a test's old failure is that of its whole suite."""
        suite = self.evidence.suites.suite_of(test)
        failure = self._old_failure(test)
        return failure is not None and failure is self.old.results.get(suite.display_id(WHOLE))

    def _changed_command(self, test: str) -> str:
        """Say how a suite's command has changed since the start, which may be why it passes."""
        from agent_kit.testing import test_files
        from agent_kit.workflow.mentions import names_file

        suite = self.evidence.suites.suite_of(test)
        if str(suite) not in self.evidence.run.baselines.suites:
            return "the command is not the one from the start"
        for file in filter(suite.holds, self.changed):
            is_named = names_file(suite.command, posixpath.relpath(file, suite.folder))
            defines_it = is_named or posixpath.basename(file) in _DEFINITIONS
            if file not in self.changed_tests and (defines_it or test_files.is_config(file)):
                return f"{file}, which says what the command does, has changed too"
        return ""

    def _describe(self, proof: list[str]) -> list[str]:
        suites = self.evidence.suites
        by_id = [test for test in proof if not self._has_only_a_crash(test)]
        if not by_id:
            return [
                f"{suites.suite_of(proof[0])} fails on the old code and passes now. No single "
                "test failed there, so its exit status is all that the kit had."
            ]
        return [_describe_tests(by_id)]

    def _why_not(self) -> str:
        if self.old.doubts:
            return doubt.about_old_code(self.evidence, self.old.doubts, self.start)
        return f"{_NO_PROOF} {self._cause()}"

    def _cause(self) -> str:
        from agent_kit.testing import command, ownership, test_files

        if not self.evidence.suites.suites:
            return f"There is none to run: {command.NOT_FOUND}."
        failing = self._failing()
        # Where the new tests have run, a step of the command that fails is another matter.
        if self.edited.keys() & self.tried:
            failing = {test: failing[test] for test in failing if test in self.edited}
        if not failing and not self.edited and self.changed_tests:  # only their data is new
            failing = {test: item for test, item in self.results.items() if item.status == "failed"}
        if failing:
            newest = [test for test in self._seemingly_new() if test in failing] or list(failing)
            return f"On the new code, {describe_failure(newest[0], failing[newest[0]])}"
        reported = {result.file for result in self.results.values()}
        written = [file for file in self.changed if test_files.is_test(file)]
        unrun = [file for file in written if self.evidence.has_file(self.evidence.tree, file)]
        if (any(reported) or not self.results) and unrun and reported.isdisjoint(unrun):
            return f"No suite ran a test of {listed(unrun, 3)}. {ownership.REMEDY}"
        if not self.results:
            return f"No test ran at all. {ownership.REMEDY}"
        if not self.has_fix:
            return self._nothing_fixed()
        for test in self.tried:
            if failure := self._old_failure(test):
                return self._fails_for_nothing(test, failure)
        if edited := [test for test in self.tried if test in self.edited]:
            verb = "passes" if len(edited) == 1 else "pass"
            return f"{listed(edited, 3)} {verb} on the old code too. {_WRITE_ONE}"
        return f"Every test that passes now passes on the old code too. {_WRITE_ONE}"

    def _nothing_fixed(self) -> str:
        cause = "No code has changed since the command was typed"
        if self.changed_tests:
            cause = f"Only tests have changed ({listed(self.changed_tests, 3)})"
        if self.fixed_files:
            cause = f"In {listed(self.fixed_files, 3)}, only comments or layout have changed"
        if self.start != self.evidence.run.baselines.start_tree:
            cause += ", apart from the commits that a pull or a merge brought"
        return f"{cause}. {_WRITE_ONE} Then make it pass."

    def _fails_for_nothing(self, test: str, failure: Result) -> str:
        if self._has_only_a_crash(test) and (change := self._changed_command(test)):
            return (
                f"The kit has only an exit status, and {change}. Put that back, or have the "
                "command print TAP or write JUnit XML."
            )
        how = "only asks for something that is new"
        if failure.failure != "missing":
            how = "does not build or load"
        detail = "\n    ".join(failure.detail.splitlines()[:4])
        if self._has_only_a_crash(test):
            test = str(self.evidence.suites.suite_of(test))
        return f"On the old code, {test} {how}:\n    {detail}\n  {_WRITE_ONE}"
