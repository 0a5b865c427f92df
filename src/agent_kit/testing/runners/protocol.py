"""What a test runner's module provides."""

from __future__ import annotations

import os
import re

from agent_kit.project import relative_path
from agent_kit.testing import shells
from agent_kit.testing.results import enclosing_ids, without_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.testing.results import Failure, Result
    from agent_kit.testing.runners.traces import Trace

    Selection = Literal[
        "none",  # it always runs the whole suite
        "test_files",  # it is given the test files to run
        "changed_files",  # it is given the changed files, and finds their tests itself
    ]

# In any language. A folder named spec may also hold a specification, which is no test.
TEST_FOLDERS = (
    "/[tT]ests?/.*",
    r"\.\w*Tests?/.*",
    r"/src/[a-z]+Test/.*",
    r"/(?<=^/)spec/(?!.*\.(?:ya?ml|json|md|proto)$).*",
    "/spec/(?:fixtures|support|factories)/.*",
)


class Wanted:
    """The tests that a narrowed run has to include."""

    def __init__(self, tests: dict[str, Result], files: list[str]) -> None:
        self.tests = tests  # by id, as an earlier run gave them
        self.files = files  # test files, each with all its tests

    def all_files(self) -> list[str] | None:
        """Return the files that hold the tests, or None if some test's file is not known."""
        files = {*self.files, *(result.file for result in self.tests.values())}
        if "" in files:
            return None
        return sorted(files)

    def names_by_file(self) -> dict[str, list[str]] | None:
        """Return each file's wanted tests, as their ids less the file. No names means all."""
        if self.all_files() is None:
            return None
        whole_files = {*self.files}
        names: dict[str, list[str]] = {}
        for test_id, result in self.tests.items():
            if test_id == result.file:
                whole_files.add(test_id)
            name = test_id.removeprefix(f"{result.file}::")
            # A number at the end may be the kit's or the test's own.
            names.setdefault(result.file, []).extend(sorted({name, without_number(name)}))
        return {**names, **{file: [] for file in whole_files}}

    def includes(self, test_id: str, result: Result) -> bool:
        if result.file in self.files or result.file in self.tests:
            return True
        return not enclosing_ids([test_id]).isdisjoint(self.tests)


class Runner:
    """A test runner. The class says what is known about it, and an instance serves one run.

    A subclass needs `command_pattern` and `read_results`; all else has a default. Patterns are
    regular expressions.
    """

    # Its name in the project's test command, up to where its arguments begin.
    command_pattern: str = ""
    # How the agent's own commands for it start, after a launcher such as `npx` or `uv run`.
    agent_commands: tuple[str, ...] = ()
    # What the script in preload/ that sets its options calls it. Without one, `arguments` does.
    preload_name: str = ""
    selection: Selection = "none"
    # Its exit status on finding no tests, if that is not 0.
    no_tests_status: int | None = None
    # In the command's output: the runner is not installed.
    not_installed_errors: tuple[str, ...] = ()
    # In the command's output: too little of the code is covered.
    coverage_errors: tuple[str, ...] = ()
    # In the command's output: a failure ended the run before its last test.
    early_stop_marks: tuple[str, ...] = ()
    # In the command's output: the text of errors that fail the run, and belong to no test.
    stray_errors: tuple[str, ...] = ()

    # Each of these matches the end of a path, in which a slash comes before every name. One that
    # starts with a plain character is much quicker to look for among thousands of files.
    test_files: tuple[str, ...] = ()
    support_files: tuple[str, ...] = ()  # fixtures, snapshots and helpers
    config_files: tuple[str, ...] = ()  # settings, which reach every test below their folder

    # The files of its language: those that `visible_tests` and `is_empty_test` are asked about.
    file_endings: tuple[str, ...] = ()
    keeps_tests_in_source: bool = False

    def __init__(self, root: str, scratch_folder: str) -> None:
        self.root = root
        self.cwd = root  # where the runner started, as in one package of a workspace
        self.base_folder = ""  # what its report's paths start from, if that is not `cwd`
        self.report_path = f"{scratch_folder}/report"

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        """Return the arguments that run `files`, or every test, and report each by id.

        `configured` are the project's own, as written, so that the shell still expands their
        globs. Pass any that are added through `quote_all`.
        """
        return configured

    def arguments_for_only(self, configured: list[str], wanted: Wanted) -> list[str]:
        """Return the arguments that run the wanted tests, and as few others as can be."""
        if self.selection == "test_files":
            return self.arguments(configured, wanted.all_files())
        return self.arguments(configured, None)

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        """Return the variables to run with."""
        return inherited

    def read_results(self, output: str) -> dict[str, Result]:
        """Return the results by test id, from the output or from the file at `report_path`."""
        raise NotImplementedError

    def read_plain_output(self, output: str) -> dict[str, Result] | None:
        """Return the results of a run without the kit's options, if its output names them all."""
        return None

    def classify_crash(self, output: str) -> Failure:
        """Return how a run failed that ended before it reported any test."""
        return "load"

    def may_have_stopped(self, command: str, output: str) -> bool:
        """Tell whether a failure may have ended such a run before its last test."""
        return any(re.search(pattern, output) for pattern in self.early_stop_marks)

    def has_reported(self) -> bool:
        """Tell whether `read_results` can be believed. If not, JUnit XML and TAP are looked for."""
        return not self.preload_name or os.path.exists(self.report_path)

    @staticmethod
    def variables_for_copy(root: str) -> dict[str, str]:
        """Return the variables that keep a copy of the project at `root` from sharing a build."""
        return {}

    @staticmethod
    def visible_tests(file: str, text: str) -> list[str]:
        """Return the ids of the tests in a file's text. If it shows no names, return the file."""
        return []

    @staticmethod
    def is_empty_test(title: str, text: str) -> bool:
        """Tell whether a test in a file's text is seen to do nothing."""
        return False

    def is_test_code(self, file: str) -> bool:
        """Tell whether a file is one of this runner's tests, or a fixture or helper of one."""
        patterns = "|".join([*self.test_files, *self.support_files, *TEST_FOLDERS])
        return bool(re.search(f"(?:{patterns})$", f"/{file}"))

    def classify(self, trace: Trace, test_file: str) -> Failure:
        """Return how a test in a file failed."""
        return trace.classify(self.root, lambda file: file == test_file or self.is_test_code(file))

    def relative(self, path: str) -> str:
        """Return a path as test ids have it: from the root, with forward slashes."""
        path = os.path.join(self.cwd, path)
        relative = relative_path(path, self.root)
        if relative.startswith(".."):  # the root may be behind a link, which runners resolve
            return relative_path(os.path.realpath(path), os.path.realpath(self.root))
        return relative


def without_options(words: list[str], flags: tuple[str, ...]) -> list[str]:
    """Return the arguments less these options, also as `--name=value` or in a group like `-xv`."""
    letters = "".join(flag[1] for flag in flags if len(flag) == 2)
    kept = []
    for word in words:
        if word.partition("=")[0] in flags:
            continue
        if re.fullmatch(rf"-[{letters}bqsv]+", word):
            word = "-" + "".join(letter for letter in word[1:] if letter not in letters)
        if word != "-":
            kept.append(word)
    return kept


def quote_all(words: list[str]) -> list[str]:
    return [shells.quote(word) for word in words]
