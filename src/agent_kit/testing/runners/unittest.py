"""Python's unittest, and Django's runner, which prints the same."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit.testing.results import Result, add_test
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.protocol import Wanted, quote_all, without_options
from agent_kit.testing.runners.python import PythonRunner, error_type

# `method (module.Class)`, or `module (unittest.loader...)` for one that could not be imported.
_LISTED_TEST = (
    # Before Python 3.11, a test with failing subtests leaves its line unfinished. So may Django,
    # after a migration.
    r"(?m)(?:^|(?<= \.\.\. )|(?<=\w\.\.\.))(\w+|[\w.]+(?= \(unittest)) \(([\w.<>]*)\)"
    r"(?= \.\.\. |\n(?!\w+ \([\w.<>]*\)).* \.\.\. )"  # the first line of a docstring may follow
)
_FAILURE_HEADING = r"\w[\w ]*: ([\w.]+) \(([\w.<>]*)\)"
_TOTAL = r"(?m)^Ran (\d+) tests? in .*\n\n(?:OK|FAILED|NO TESTS)"
_FIXTURE_METHODS = ("setUp", "tearDown")
MAX_FILTERS = 200  # the length of a command is limited


class _Listed:
    """A test's line in the listing."""

    def __init__(self, method: str, owner: str, outcome: str) -> None:
        self.method = method
        self.owner = owner
        self.outcome = outcome  # all that was printed until the next test
        self.reports: list[str] = []  # of its failures


class Unittest(PythonRunner):
    command_pattern = r"-m\s+unittest"
    agent_commands: tuple[str, ...] = ("unittest",)
    selection = "test_files"

    start_folder = ""  # where module names start from

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        patterns = []
        for file in files or ():
            patterns.append(f"*{self._module_of(configured, file)}.*")
        return self._with_filters(configured, patterns)

    def arguments_for_only(self, configured: list[str], wanted: Wanted) -> list[str]:
        patterns = []
        for file, names in (wanted.names_by_file() or {}).items():
            module = self._module_of(configured, file)
            if not names:
                patterns.append(f"*{module}.*")
            for name in names:
                dotted_name = name.replace("::", ".")
                patterns += [f"*{module}.{dotted_name}", f"*{module}.{dotted_name}.*"]
        if len(patterns) > MAX_FILTERS:
            return self.arguments(configured, wanted.all_files())
        return self._with_filters(configured, patterns)

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        # Held back, what is printed could end up in the middle of a test's line.
        # The tests' names are read from it too, and Windows would print them in cp1252.
        return {**inherited, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}

    def read_results(self, output: str) -> dict[str, Result]:
        tests = _read_listing(output)
        if tests and not re.search(_TOTAL, output):
            # The process died: no failure has a report, and the last test may never have ended.
            tests = [test for test in tests if re.search(r"\bok$", test.outcome, re.MULTILINE)]
        results: dict[str, Result] = {}
        for test in tests:
            test_id, file = self._identify(test.method, test.owner)
            result = self._result(test, file)
            result.is_inline = test.outcome.startswith("\nDoctest:") and not self.is_test_code(file)
            add_test(results, test_id, result)
        return results

    def read_plain_output(self, output: str) -> dict[str, Result] | None:
        totals = re.findall(_TOTAL, output)
        tests = [test for test in _read_listing(output) if test.outcome]
        count = sum(not test.method.startswith(_FIXTURE_METHODS) for test in tests)
        if totals != [str(count)]:
            return None
        return self.read_results(output)

    def may_have_stopped(self, command: str, output: str) -> bool:
        return bool(re.search(r"\s(?:--failfast|-[bcqv]*f[bcqv]*)(?!\S)", command))

    def _verbose(self, configured: list[str]) -> list[str]:
        kept = without_options(configured, ("-f", "--failfast", "-q", "--quiet"))
        return [*kept, "-v", "-b"]

    def _with_filters(self, configured: list[str], patterns: list[str]) -> list[str]:
        self.start_folder = _start_folder(configured)
        if any(word.startswith("-k") for word in configured):
            patterns = []  # they would add to the project's own filter
        filters = [word for pattern in patterns for word in ("-k", pattern)]
        return [*self._verbose(configured), *quote_all(filters)]

    def _module_of(self, configured: list[str], file: str) -> str:
        """Return the end of a file's module name: as much as is sure to be part of it."""
        top = os.path.normpath(os.path.join(self.cwd, _start_folder(configured)))
        folder, name = os.path.split(os.path.normpath(os.path.join(self.root, file)))
        parts = [name.removesuffix(".py")]
        while folder.startswith(top + os.sep) and os.path.isfile(f"{folder}/__init__.py"):
            folder, package = os.path.split(folder)
            parts.insert(0, package)
        return ".".join(parts).removesuffix(".__init__")

    def _identify(self, method: str, owner: str) -> tuple[str, str]:
        """Return the test's id, as pytest would give it, and its file."""
        if owner.startswith("unittest.loader."):  # a module that could not be imported
            dotted_name = method
        elif method.startswith(_FIXTURE_METHODS) or owner.endswith(f".{method}"):
            dotted_name = owner  # from Python 3.11 the brackets hold the method too
        else:
            dotted_name = f"{owner}.{method}".lstrip(".")
        parts = dotted_name.split(".")
        for ending in (".py", "/__init__.py"):
            for count in range(len(parts), 0, -1):
                if file := self._find("/".join(parts[:count]) + ending):
                    return "::".join([file, *parts[count:]]), file
        return "::".join(parts), ""

    def _find(self, module_path: str) -> str:
        """Return a module's file. Its name may start below the root, as where manage.py is."""
        for folder in (self.start_folder, "", "tests", "test", "src"):
            file = self.relative(posixpath.join(folder, module_path))
            if os.path.isfile(os.path.join(self.root, file)):
                return file
        import glob

        paths = glob.glob(f"{glob.escape(self.cwd)}/*/{glob.escape(module_path)}")
        if len(paths) == 1:
            return self.relative(paths[0])
        return ""

    def _result(self, test: _Listed, file: str) -> Result:
        from agent_kit.testing.runners.traces import Frame, Trace

        if not test.reports:
            if re.search(r"(?m)(?:\.\.\. |^)(?:skipped ['\"]|expected failure$)", test.outcome):
                return Result("skipped", file)
            return Result("passed", file)
        report = re.split(r"(?m)^(?:Stdout:|Stderr:|-{70}\nRan )", test.reports[0])[0]
        last_trace = report.rpartition("Traceback (most recent call last):\n")[2]
        error = re.search(r"(?m)^[\w.]+(?::.*)?$", last_trace)
        error_line = error[0] if error else ""
        frames: list[Frame] = []
        detail = failures.summarize(error_line)
        for path, line, code in re.findall(r'File "(.+)", line (\d+).*\n +(.*)', last_trace):
            frames.insert(0, Frame(self.relative(path), int(line)))
            if path.startswith(self.root) and "site-packages" not in path:
                detail = failures.summarize(f"{code}\n{error_line}", f"{path}:{line}")
        is_loading = test.owner.startswith("unittest.loader.")
        trace = Trace(error_type(error_line, last_trace), frames, is_loading)
        return Result("failed", file, detail, failure=self.classify(trace, file))


class Django(Unittest):
    command_pattern = r"(?:\bmanage\.py|\bdjango-admin|-m\s+django)\s+test"
    agent_commands = (r"(?:manage\.py|django-admin|django) test", r"python\S* \S*manage\.py test")
    not_installed_errors = ("Couldn't import Django",)

    def _verbose(self, configured: list[str]) -> list[str]:
        # Without --noinput it asks before it replaces a test database that was left behind.
        kept = without_options(configured, ("--failfast", "--pdb"))
        return [*kept, "--noinput", "--verbosity=2"]


def _start_folder(configured: list[str]) -> str:
    for option, value in zip(configured, configured[1:]):
        if option in ("-s", "--start-directory", "discover") and not value.startswith("-"):
            return value.strip("'\"")
    return ""


def _read_listing(output: str) -> list[_Listed]:
    """Return the tests in the order in which they ran, each with the reports of its failures."""
    listing, *reports = re.split(r"(?m)^={70}\n", output)
    _, *fields = re.split(_LISTED_TEST, listing)
    tests = [_Listed(*fields[start : start + 3]) for start in range(0, len(fields), 3)]
    tests_by_name: dict[tuple[str, ...], list[_Listed]] = {}
    for test in tests:
        tests_by_name.setdefault((test.method, test.owner), []).append(test)
    for report in reports:
        heading = re.match(_FAILURE_HEADING, report)
        if not heading:
            continue
        if heading.groups() not in tests_by_name:  # a class's setup, or a line that noise hid
            tests.append(_Listed(heading[1], heading[2], ""))
            tests_by_name[heading.groups()] = [tests[-1]]
        namesakes = tests_by_name[heading.groups()]
        failed = [test for test in namesakes if re.search("FAIL|ERROR", test.outcome)] or namesakes
        min(failed, key=lambda test: len(test.reports)).reports.append(report)
    return tests
