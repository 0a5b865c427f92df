"""Mocha"""

from __future__ import annotations

import os

from agent_kit.testing.results import Result
from agent_kit.testing.runners import junit
from agent_kit.testing.runners.javascript import JavaScriptRunner
from agent_kit.testing.runners.protocol import quote_all


class Mocha(JavaScriptRunner):
    # Only as the program: linters and other runners take "mocha" as an option.
    command_pattern = (
        r"(?:^|&& *|; *)(?:\w+=\S+ +|(?:npx|nyc|c8|cross-env|pnpm|yarn|node)(?: +-\S+)* +)*"
        r"(?:\S*node_modules/\S*/)?_?mocha(?:\.js)?"
    )
    # Its projects often lint in `posttest`, which has to count, ids or no ids.
    defers_to_posttest = True

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        kept = [word for word in configured if word not in ("--watch", "-w", "--bail", "-b")]
        options = ["--reporter", "xunit", "--reporter-options", f"output={self.report_path}"]
        return [*kept, *quote_all(options)]

    def read_results(self, output: str) -> dict[str, Result]:
        results = junit.read(self.report_path)
        for test_id, result in results.items():
            if result.file:
                results[test_id] = result.with_file(self.relative(result.file))
        return results

    def has_reported(self) -> bool:
        return os.path.exists(self.report_path)
