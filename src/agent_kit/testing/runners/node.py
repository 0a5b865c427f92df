"""node --test"""

from __future__ import annotations

from agent_kit.files import read_text
from agent_kit.testing.results import Result, add_test
from agent_kit.testing.runners.javascript import JavaScriptRunner


class Node(JavaScriptRunner):
    command_pattern = r"\b(?:node|tsx)\b[^;&|]*?--test(?![-\w])"
    agent_commands = ("node --test",)
    preload_name = "node"
    selection = "test_files"

    def read_results(self, output: str) -> dict[str, Result]:
        import json

        results: dict[str, Result] = {}
        titles: list[str] = []  # of the running test, and the suites around it
        stderr_by_file: dict[str, str] = {}
        # What follows the last newline is nothing, or a line that was cut short.
        for line in read_text(self.report_path, limit=-1).split("\n")[:-1]:
            event = json.loads(line)
            file = self.relative(event.get("file", ""))
            if event["type"] == "test:stderr":
                stderr_by_file[file] = stderr_by_file.get(file, "") + event["message"]
                continue
            if event["type"] == "test:start":
                titles[event["nesting"] :] = [event["name"]]
                continue
            has_own_failure = event.get("failureType") not in (None, "subtestsFailed")
            if event.get("kind") == "suite" and not has_own_failure:
                continue

            is_whole_file = self.relative(event["name"]) == file
            if is_whole_file:
                test_id = file
                trace = stderr_by_file.get(file, "").partition("\nNode.js v")[0]
            else:
                full_title = " > ".join(titles[: event["nesting"] + 1])
                test_id = f"{file}::{full_title}"
                trace = event["details"]

            if event.get("skip") or event.get("todo"):
                result = Result("skipped", file)
            elif event["type"] == "test:fail":
                result = self.failed(trace, file, is_loading=is_whole_file and _has_error(trace))
            else:
                result = Result("passed", file)
            add_test(results, test_id, result)
        return results


def _has_error(stderr: str) -> bool:
    """Tell whether a file failed other than by an assertion, as a script with no tests does."""
    return "\nAssertionError" not in stderr
