"""pytest. Its plugin in preload/ sets what options cannot, and narrows a run to some tests."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit.testing.results import Result, add_repeat
from agent_kit.testing.runners import junit
from agent_kit.testing.runners.protocol import Wanted, quote_all, without_options
from agent_kit.testing.runners.python import PythonRunner, error_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from agent_kit.testing.results import Failure

# The plugin undoes these too, but the project may keep pytest from loading plugins.
_DROPPED_OPTIONS = (
    "--sw",
    "--stepwise",
    "--sw-skip",
    "--stepwise-skip",
    "--lf",
    "--last-failed",
    "--testmon",
    "--snapshot-update",
    "--inline-snapshot",
)


class Pytest(PythonRunner):
    command_pattern = r"\b(?:pytest|py\.test)(?:\.exe)?"
    agent_commands = ("pytest",)
    preload_name = "pytest"
    selection = "test_files"
    not_installed_errors = (r": No module named pytest\b",)
    coverage_errors = ("(?i)required test coverage",)
    early_stop_marks = (r"(?m)^!+ (?:[\w.]*Interrupted|stopping after|_pytest\.outcomes\.Exit)",)
    config_files = (*PythonRunner.config_files, r"/conftest\.py", r"/pytest\.ini")

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        import glob

        options = _report_options(self.report_path)
        if files is not None:
            # Given as arguments, files would be run even where the project's settings ignore them.
            patterns = [glob.escape(os.path.join(self.root, file)) for file in files]
            options += ["-o", f"python_files={_join_words(patterns)}"]
        return [*without_options(configured, _DROPPED_OPTIONS), *quote_all(options)]

    def arguments_for_only(self, configured: list[str], wanted: Wanted) -> list[str]:
        return self.arguments(configured, None)

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        return with_report_options(inherited, self.report_path)

    def has_reported(self) -> bool:
        return bool(self._report_paths())

    def read_results(self, output: str) -> dict[str, Result]:
        results: dict[str, Result] = {}
        for path in self._report_paths():
            for case in junit.read_cases(path):
                # A test whose teardown fails too is listed twice.
                add_repeat(results, *self._read_case(case))
        return results

    def read_plain_output(self, output: str) -> dict[str, Result] | None:
        from agent_kit.testing.runners import pytest_output

        results = {}
        for test in pytest_output.read(output) or ():
            file = self.relative(test.node_id.partition("::")[0])
            result = Result(test.status, file, is_inline=self._is_doctest(test.node_id, file))
            if test.status == "failed":
                result.detail = junit.summarize(test.trace, "", "")
                result.failure = self._classify(test.trace, file, "::" not in test.node_id)
            _, separator, name = test.node_id.partition("::")
            results[file + separator + name] = result
        return results or None

    def classify_crash(self, output: str) -> Failure:
        return self._classify(output, "", is_loading=True)  # as when a conftest.py does not load

    def _report_paths(self) -> list[str]:
        """Return the reports: one, or without the plugin one for each of tox's environments."""
        import glob

        return sorted(glob.glob(f"{glob.escape(self.report_path)}*"))

    def _read_case(self, case: Element) -> tuple[str, Result]:
        result = junit.to_result(case)
        reported_file = self._collected_file(case.get("classname", ""), result.file)
        test_id = junit.id_of(case, reported_file)
        if reported_file:
            result.file = self.relative(posixpath.join(self.base_folder, reported_file))
        if test_id.partition("::")[0] == reported_file:
            test_id = result.file + test_id.removeprefix(reported_file)
        result.is_inline = self._is_doctest(test_id, result.file)
        fault = junit.fault_of(case)
        if fault is not None:
            is_loading = fault.get("message") == "collection failure"
            result.failure = self._classify(fault.text or "", result.file, is_loading)
        return test_id, result

    def _collected_file(self, class_name: str, defining_file: str) -> str:
        """Return the file that a test was collected from. An inherited one is defined elsewhere."""
        module = defining_file.removesuffix(".py").replace("/", ".")
        if not class_name or f"{class_name}.".startswith(f"{module}."):
            return defining_file
        parts = class_name.split(".")
        for count in range(len(parts), 0, -1):
            file = "/".join(parts[:count]) + ".py"
            if os.path.isfile(os.path.join(self.cwd, self.base_folder, file)):
                return file
        return defining_file

    def _is_doctest(self, test_id: str, file: str) -> bool:
        """Tell whether it is a doctest of the product, which is named after its module."""
        module = posixpath.basename(file.removesuffix(".py").removesuffix("/__init__"))
        name = test_id.partition("::")[2].partition("[")[0]
        is_named_so = file.endswith(".py") and module in name.split(".")
        return is_named_so and not self.is_test_code(file)

    def _classify(self, trace: str, file: str, is_loading: bool) -> Failure:
        from agent_kit.testing.runners.traces import Frame, Trace

        if re.search(r"(?m)^E +fixture '.*' not found\n>", trace):
            return "missing"
        # Of a chain of exceptions, the last is the one that failed the test.
        last_trace = re.split(r"(?m)^(?:During handling of|The above exception) .*:$", trace)[-1]
        places = re.findall(r"(?m)^(\S.*?\.py):(\d+):(?: in \S+| \w*)?$", last_trace)
        places += re.findall(r'(?m)^E +File "(.+\.py)", line (\d+)$', last_trace)  # did not compile
        frames = [Frame(self.relative(path), int(line)) for path, line in reversed(places)]
        error_lines = re.findall(r"(?m)^E( +)(\S.*)", last_trace) or [("", "")]
        # A syntax error's excerpt comes before its type, and is indented further.
        _, error_line = min(error_lines, key=lambda error: len(error[0]))
        return self.classify(Trace(error_type(error_line, last_trace), frames, is_loading), file)


def with_report_options(variables: dict[str, str], report_path: str) -> dict[str, str]:
    """Return the variables, plus one that makes any pytest that starts write a report."""
    inherited = variables.get("PYTEST_ADDOPTS", "")
    options = _join_words(_report_options(f"{report_path}-$TOX_ENV_NAME"))  # pytest expands it
    return {**variables, "PYTEST_ADDOPTS": f"{inherited} {options}"}


def _join_words(words: list[str]) -> str:
    """Join words for pytest, which splits them as sh does, even on Windows."""
    import shlex

    return shlex.join(words)


def _report_options(report_path: str) -> list[str]:
    return [
        f"--junitxml={report_path}",
        "-ojunit_family=xunit1",
        # No stopping early: one red test or broken import must not hide the next.
        "--maxfail=0",
        "--continue-on-collection-errors",
    ]
