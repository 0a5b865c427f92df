"""Jest, and Vitest, which writes the same report. Both find related tests themselves."""

from __future__ import annotations

import re

from agent_kit.files import read_text
from agent_kit.testing.results import Result, add_repeat, add_test
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.javascript import JavaScriptRunner, read_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class ReportedTest(TypedDict):
        fullName: str
        status: str
        failureMessages: list[str] | None

    class ReportedFile(TypedDict):
        name: str
        status: str
        message: str
        assertionResults: list[ReportedTest]


class Jest(JavaScriptRunner):
    command_pattern = r"\b(?:jest(?:\.js)?|(?:react-scripts|craco|react-app-rewired) test)"
    agent_commands = ("jest",)
    preload_name = "jest"
    selection = "changed_files"

    def read_results(self, output: str) -> dict[str, Result]:
        results: dict[str, Result] = {}
        for reported in read_json(self.report_path).get("testResults", ()):
            # A file is listed once for each of the configured projects that run it.
            for test_id, result in self._read_file(reported, output).items():
                add_repeat(results, test_id, result)
        return results

    def _read_file(self, reported: ReportedFile, output: str) -> dict[str, Result]:
        file = self.relative(reported["name"])
        tests = reported["assertionResults"]
        is_inline = self._has_tests_in_source(file)
        results: dict[str, Result] = {}
        for test in tests:
            result = Result("passed" if test["status"] == "passed" else "skipped", file)
            if test["status"] == "failed":
                message = "\n".join(test.get("failureMessages") or ())
                result = self.failed(self._full_trace(message, output), file)
            result.is_inline = is_inline
            add_test(results, f"{file}::{test['fullName'].strip()}", result)
        if reported["status"] == "failed" and all(test["status"] != "failed" for test in tests):
            # Jest puts a page of general advice before the error itself.
            message = failures.without_colours(reported["message"]).rpartition("Details:")[2]
            message = message.replace("\u25cf Test suite failed to run", "")
            detail = failures.summarize(re.sub(r"(?m)^ +(?:\d+ )?\|.*", "", message))
            trace = self._full_trace(message, output)
            results[file] = self.failed(trace, file, is_loading=True).replace(detail=detail)
        return results

    def _has_tests_in_source(self, file: str) -> bool:
        return False

    def _full_trace(self, message: str, output: str) -> str:
        return message


class Vitest(Jest):
    command_pattern = r"\bvitest"
    agent_commands = ("vitest",)
    preload_name = "vitest"
    stray_errors = (r"(?s)Vitest caught \d+ unhandled error.*?(?=\n[^\n]* Test Files |\Z)",)

    def _has_tests_in_source(self, file: str) -> bool:
        if self.is_test_code(file):
            return False
        return "import.meta.vitest" in read_text(f"{self.root}/{file}")

    def _full_trace(self, message: str, output: str) -> str:
        """Return the error's type and frames, which at times only the printed report has."""
        if re.search(r"(?m)^\s+at ", message):
            return message
        first_line = re.escape(message.strip().partition("\n")[0])
        printed = re.search(rf"(?s)\w*Error: {first_line}.*?(?=\u23af|\Z)", output)
        return printed[0] if printed else message
