"""How tests fare on older code: as seen in the real tree, else in a copy, else it is not known."""

from __future__ import annotations

from agent_kit import source
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.testing import test_files
from agent_kit.testing.ledger import KnownRun, Ledger
from agent_kit.testing.question import Answer, Question

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.snapshots import Snapshot
    from agent_kit.project import Project
    from agent_kit.testing.bench import Bench
    from agent_kit.testing.results import Result
    from agent_kit.testing.suites import ProjectSuite


class OldCode:
    """Answers questions about one suite. `results` are its results on the working tree, `now`."""

    def __init__(self, bench: Bench, suite: ProjectSuite, results: dict[str, Result]) -> None:
        self.bench = bench
        self.project: Project = bench.project
        self.now: Snapshot = bench.now
        self.suite = suite
        self.results = results
        self.ledger = Ledger(self.project, suite)

    def ask(self, tree: str, question: Question) -> Answer:
        answer = Answer()
        question = self.about_existing_files(tree, question)
        artefacts: set[str] = set()
        for run in self.ledger.runs():
            if question.is_empty():
                break
            artefacts.update(run.artefacts)
            if not self._may_answer(run, question):
                continue
            changed_tests = self._changed_tests(run, tree, artefacts, question.is_for_proof)
            if changed_tests is not None and not (changed_tests and run.doubts):
                question = self._learn(run, changed_tests, question, answer)
        if not question.is_empty():
            self._learn(self.try_in_copy(tree, question), set(), question, answer)
        return answer

    def _may_answer(self, run: KnownRun, question: Question) -> bool:
        if not run.is_from_copy:
            return not question.needs_copy
        if run.is_unreached and question.is_for_proof and not run.doubts:
            return False  # its tests may have loaded today's code
        return run.judged_from == self.now.tree or not (run.doubts or run.is_unreached)

    def about_existing_files(self, tree: str, question: Question) -> Question:
        """Leave out the files that the tree does not have, or of which no run could tell."""
        differences = trees.differences(self.project, tree, self.now.tree)
        added = {difference.name for difference in differences if difference.is_added()}
        tests = [test for test in question.tests if self.results[test].file not in added]
        files = [file for file in question.files if file not in added]
        if self.results and not any(result.file for result in self.results.values()):
            files = []  # the runner does not say which file a test is in
        return question.narrowed(tests, files)

    def _changed_tests(
        self, run: KnownRun, tree: str, artefacts: set[str], is_for_proof: bool
    ) -> set[str] | None:
        """Return the test files in which a run's tree differs. None if anything else does."""
        seen = run.snapshot
        others = {name for name, _ in seen.others.items() ^ self.now.others.items()}
        if seen.inputs != self.now.inputs or any(map(source.is_code, others - artefacts)):
            return None
        try:
            differences = trees.differences(self.project, seen.tree, tree)
        except KitError:  # its tree has been pruned
            return None
        differences = [item for item in differences if item.name not in artefacts]
        code = source.code_among(self.project.root, [item.name for item in differences])
        if not all(map(test_files.is_test, code)):
            return None
        # One test file may use another's helpers, so a failure stands only if none was rewritten.
        if is_for_proof and any(item.name in code and not item.is_added() for item in differences):
            return None
        return set(code)

    def _learn(
        self, run: KnownRun, changed_tests: set[str], question: Question, answer: Answer
    ) -> Question:
        """Take what a run shows into the answer, and return what is still to be asked."""
        if changed_tests and not all(result.file for result in run.results.values()):
            return question  # there is no telling which results those files gave
        for test_id, result in run.results.items():
            if result.file not in changed_tests and test_id not in answer.results:
                answer.results[test_id] = result

        def is_settled(file: str) -> bool:
            return file not in changed_tests and (run.is_whole or file in run.whole_files)

        asked = question.keys(self.results)
        for key in asked.intersection(run.doubts).difference(answer.results):
            answer.doubts[key] = run.doubts[key]
        known = {*answer.results, *answer.doubts}
        if not changed_tests:
            known.update(run.absent)
        tests = [test for test in question.tests if test not in known]
        tests = [test for test in tests if not is_settled(self.results[test].file)]
        answer.is_unreached = answer.is_unreached or run.is_unreached
        files = [file for file in question.files if not is_settled(file)]
        if question.is_whole and run.is_whole:
            rest = question.narrowed([], sorted(changed_tests))
            rest.is_whole = False
            return rest
        return question.narrowed(tests, files)

    def try_in_copy(self, tree: str, question: Question) -> KnownRun:
        from agent_kit.testing.control import Trial

        trial = Trial(self.bench, self.suite, self.results, tree)
        trial.own_code.update(name for run in self.ledger.runs() for name in run.own_code)
        run = trial.run(question)
        if trial.is_repeatable:
            self.ledger.add(run)
        return run
