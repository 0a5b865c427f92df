"""See whether a copy loads its own code: spoil that code, and watch whether any test minds."""

from __future__ import annotations

import os

from agent_kit import source
from agent_kit.testing import related, test_files
from agent_kit.testing.history import is_same_outcome
from agent_kit.testing.question import Question

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.bench import CopyRuns
    from agent_kit.testing.results import Result

SPOILED = 'This file was spoiled, to see whether the tests load it: ((( "\n'
MAX_WITNESS_FILES = 3
MAX_TESTS_OF_A_FILE = 20


class Canary:
    def __init__(self, runs: CopyRuns, changed: list[str]) -> None:
        self.runs = runs
        self.project = runs.bench.project
        self.changed = list(filter(self._is_product, changed))

    def loads_own_code(self, tree: str, known: dict[str, Result]) -> bool:
        """`known` are results in the copy at `tree`. Those that passed there are tried first."""
        now = self.runs.bench.now.tree
        if tree != now and not self._witnesses(known) and self._witnesses(self.runs.real):
            return self.loads_own_code(now, {})  # nothing passed there, as when it does not build
        expected = self._witnesses(known)
        if self._minds(tree, self.changed, expected):
            return True
        if more := self._witnesses(self.runs.real).keys() - known.keys():
            expected = {**known, **self.runs.at(tree, Question(more))}
            expected = self._witnesses(expected) or known
            if self._minds(tree, self.changed, expected):
                return True
        # No test may load the changed files at all.
        all_code = list(filter(self._is_product, source.files(self.project.root)))
        return self._minds(tree, all_code, expected or known)

    def _minds(self, tree: str, files: list[str], expected: dict[str, Result]) -> bool:
        expected = {test: result for test, result in expected.items() if test in self.runs.real}
        copy = self.runs.bench.copy_at(tree)
        present = [name for name in files if os.path.isfile(os.path.join(copy.root, name))]
        if not present or not expected:
            return False
        for name in present:
            copy.write(name, SPOILED)
        run = self.runs.attempt(copy, Question(expected))
        if run.unchecked and not run.timed_out:  # it could not even start
            return True
        spoiled = self.runs.results_of(run, copy)
        return not all(
            is_same_outcome(spoiled.get(test), result, exactly=False)
            for test, result in expected.items()
        )

    def _witnesses(self, results: dict[str, Result]) -> dict[str, Result]:
        """Return some passing tests, of the few files that are likeliest to load the code."""
        by_file: dict[str, list[str]] = {}
        for test, result in results.items():
            if result.status == "passed":
                by_file.setdefault(result.file, []).append(test)
        ranked = self.changed
        if len(by_file) > MAX_WITNESS_FILES:
            groups = related.rank_tests(self.project, self.changed, [])
            ranked = [*ranked, *(file for group in groups for file in group)]
        files = [file for file in dict.fromkeys([*ranked, *by_file]) if file in by_file]
        chosen = [by_file[file][:MAX_TESTS_OF_A_FILE] for file in files[:MAX_WITNESS_FILES]]
        return {test: results[test] for tests in chosen for test in tests}

    def _is_product(self, name: str) -> bool:
        """Tell whether a file is source that the tests load, and not what starts them."""
        if not test_files.language_of(name) or test_files.is_config(name):
            return False
        starts_tests = os.path.basename(name) in self.runs.suite.command
        return not starts_tests and not test_files.belongs_to_tests(name)
