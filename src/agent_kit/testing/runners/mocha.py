"""Mocha"""

from __future__ import annotations

import re

from agent_kit.testing.results import Result, add_test
from agent_kit.testing.runners.javascript import JavaScriptRunner, read_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from agent_kit.testing.results import Status

    class ReportedTest(TypedDict):
        file: str
        suite: str
        title: str
        status: Status
        trace: str


_CONTROL_CHARACTER = r"[\x00-\x08\x0b\x0c\x0e-\x1f]"


class Mocha(JavaScriptRunner):
    # Only as the program: linters and other runners take "mocha" as an option.
    command_pattern = (
        r"(?:^|&& *|; *)(?:\w+=\S+ +|(?:npx|nyc|c8|cross-env|pnpm|yarn|node)(?: +-\S+)* +)*"
        r"(?:\S*node_modules/\S*/)?_?mocha(?:\.js)?|^_?mocha"
    )
    agent_commands = ("mocha",)
    preload_name = "mocha"

    def read_results(self, output: str) -> dict[str, Result]:
        tests: list[ReportedTest] = read_json(self.report_path).get("tests", [])
        # In parallel, files end in any order, and tests of one name are numbered by their place.
        tests.sort(key=lambda test: test["file"])
        results: dict[str, Result] = {}
        for test in tests:
            file = self.relative(test["file"]) if test["file"] else ""
            result = Result(test["status"], file)
            if test["status"] == "failed":
                result = self.failed(test["trace"], file)
            parts = [test["suite"], test["title"]]
            if self.relative(".") != ".":  # other packages may have tests of the same name
                parts.insert(0, file)
            test_id = re.sub(_CONTROL_CHARACTER, "", "::".join(filter(None, parts)))
            add_test(results, test_id, result)
        return results
