"""Playwright Test"""

from __future__ import annotations

import os

from agent_kit.testing.results import Result, add_test
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.javascript import JavaScriptRunner, read_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agent_kit.testing.results import Status

_STATUSES: dict[str, Status] = {"expected": "passed", "skipped": "skipped", "flaky": "flaky"}


class Playwright(JavaScriptRunner):
    command_pattern = r"\bplaywright\s+test"
    agent_commands = ("playwright test",)
    preload_name = "playwright"

    def read_results(self, output: str) -> dict[str, Result]:
        report = read_json(self.report_path)
        results: dict[str, Result] = {}
        for suite in report.get("suites", ()):
            file = self.relative(os.path.join(report["config"]["rootDir"], suite["file"]))
            self._read_suite(suite, file, [], results)
        return results

    def _read_suite(
        self, suite: dict[str, Any], file: str, titles: list[str], results: dict[str, Result]
    ) -> None:
        for spec in suite.get("specs", ()):
            test_id = f"{file}::" + " > ".join([*titles, spec["title"]])
            for test in spec["tests"]:  # one for each project, such as a browser
                project = f"[{test['projectName']}]" if test.get("projectName") else ""
                add_test(results, test_id + project, self._result(test, file))
        for inner in suite.get("suites", ()):
            self._read_suite(inner, file, [*titles, inner["title"]], results)

    def _result(self, test: dict[str, Any], file: str) -> Result:
        if test["status"] in _STATUSES:
            return Result(_STATUSES[test["status"]], file)
        error = test["results"][-1].get("error", {})
        trace = failures.without_colours(error.get("stack") or error.get("message") or "")
        result = self.failed(trace, file)
        if trace.startswith("Error: browserType.launch:"):  # the browser is not installed
            result.failure = "load"
        return result
