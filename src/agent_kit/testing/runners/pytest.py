"""pytest"""

from __future__ import annotations

import glob
import os
import re

from agent_kit.testing.results import Result
from agent_kit.testing.runners import junit
from agent_kit.testing.runners.protocol import quote_all
from agent_kit.testing.runners.python import PythonRunner, error_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class Pytest(PythonRunner):
    command_pattern = r"\b(?:pytest|py\.test)(?:\.exe)?"
    agent_commands = ("pytest",)
    selection = "test_files"
    not_installed_errors = (r": No module named pytest\b",)
    coverage_errors = ("required test coverage",)
    load_errors = (*PythonRunner.load_errors, "fixture '.*' not found", r"pytest\.fail\(")
    support_files = (r"/conftest\.py",)
    config_files = (*PythonRunner.config_files, r"/conftest\.py", r"/pytest\.ini")

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        options = _report_options(self.report_path)
        if files is not None:
            # Given as arguments, files would be run even where the project's settings ignore them.
            patterns = [glob.escape(os.path.join(self.root, file)) for file in files]
            options += ["-o", f"python_files={_join_words(patterns)}"]
        return [*configured, *quote_all(options)]

    def read_results(self, output: str) -> dict[str, Result]:
        return junit.read(self.report_path, self._refine)

    def _refine(self, case: Element, result: Result) -> None:
        from agent_kit.testing.runners.traces import Frame, Trace

        is_doctest = "." in case.get("name", "").partition("[")[0] and case.get("classname")
        result.is_inline = bool(is_doctest) and not self.is_test_code(result.file)
        for fault in [*case.findall("failure"), *case.findall("error")][:1]:
            text = fault.text or ""
            if re.search(r"(?m)^E +fixture '.*' not found\n>", text):
                result.failure = "missing"
                return
            places = re.findall(r"(?m)^(\S.*?\.py):(\d+):(?: in \S+| \w*)$", text)
            frames = [Frame(self.relative(path), int(line)) for path, line in reversed(places)]
            errors = re.findall(r"(?m)^E   +(\w.*)", text) or [""]
            is_loading = fault.get("message") == "collection failure"
            error = errors[-1] if is_loading else fault.get("message", "")
            trace = Trace(error_type(error), frames, is_loading)
            result.failure = self.classify(trace, result.file)


def with_report_options(variables: dict[str, str], report_path: str) -> dict[str, str]:
    """Return the variables, plus one that makes any pytest that starts write a report."""
    inherited = variables.get("PYTEST_ADDOPTS", "")
    options = _join_words(_report_options(report_path))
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
