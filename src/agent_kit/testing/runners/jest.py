"""Jest, and Vitest, which writes the same report. Both find related tests themselves."""

from __future__ import annotations

import json
import re

from agent_kit.files import read_bytes
from agent_kit.testing.results import Result
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.javascript import JavaScriptRunner
from agent_kit.testing.runners.protocol import quote_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from agent_kit.testing.results import Status

    class ReportedTest(TypedDict):
        fullName: str
        status: str
        failureMessages: list[str] | None


_STATUSES: dict[str, Status] = {"passed": "passed", "failed": "failed"}


class Jest(JavaScriptRunner):
    command_pattern = r"\bjest(?:\.js)?"
    agent_commands = ("jest",)
    selection = "changed_files"

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        options = [
            "--ci",  # a run that nobody asked for must not write new snapshots
            "--bail=0",
            "--passWithNoTests",
            "--json",
            f"--outputFile={self.report_path}",
        ]
        if files:
            options += ["--findRelatedTests", *files]
        return [*_without_watch_or_bail(configured), *quote_all(options)]

    def read_results(self, output: str) -> dict[str, Result]:
        report = json.loads(read_bytes(self.report_path) or "{}")
        results = {}
        for suite in report.get("testResults", ()):
            file = self.relative(suite["name"])
            tests: list[ReportedTest] = suite["assertionResults"]
            for test in tests:
                test_id = f"{file}::{test['fullName'].strip()}"
                if test_id not in results or test["status"] == "failed":
                    results[test_id] = _result(test, file)
            if suite["status"] == "failed" and all(test["status"] != "failed" for test in tests):
                results[file] = Result("failed", file, _summarize_load_error(suite["message"]))
        return results


class Vitest(Jest):
    command_pattern = r"\bvitest"
    agent_commands = ("vitest",)

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        subcommand = ["run"]
        if files:
            subcommand = ["related", *files]
        kept = [word for word in configured if word not in ("run", "watch", "--run")]
        options = [
            "--run",
            "--passWithNoTests",
            "--reporter=json",
            f"--outputFile.json={self.report_path}",
        ]
        return [*quote_all(subcommand), *_without_watch_or_bail(kept), *quote_all(options)]


def _without_watch_or_bail(arguments: list[str]) -> list[str]:
    return [word for word in arguments if not word.startswith(("--watch", "--bail"))]


def _result(test: ReportedTest, file: str) -> Result:
    status = _STATUSES.get(test["status"], "skipped")
    trace = "\n".join(test.get("failureMessages") or ())
    if not trace:
        return Result(status, file)
    return Result(status, file, failures.summarize_trace(trace, file))


def _summarize_load_error(message: str) -> str:
    # Jest puts a page of general advice before the error itself.
    error = message.rpartition("Details:")[2].replace("\u25cf Test suite failed to run", "")
    without_source_lines = re.sub(r"(?m)^ +(?:\d+ )?\|.*", "", error)
    return failures.summarize(without_source_lines)
