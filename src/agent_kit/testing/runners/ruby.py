"""RSpec, minitest and test-unit, which the script in preload/ makes write the same report."""

from __future__ import annotations

import re

from agent_kit.files import read_text
from agent_kit.testing.results import Result, add_test
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.protocol import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from agent_kit.testing.results import Status
    from agent_kit.testing.runners.traces import ErrorType

    class ReportedTest(TypedDict):
        file: str
        line: int
        order: str  # among the tests of one line
        name: str  # empty for a file that did not load
        status: Status
        # Only for a failure:
        error: str
        message: str
        unknown_name: bool
        trace: str


class RubyRunner(Runner):
    selection = "test_files"
    not_installed_errors = ("Bundler::GemNotFound", "bundler: command not found")
    coverage_errors = ("is below the expected minimum coverage",)
    test_files = (r"_(?:spec|test)\.rb", r"/test/(?:.*/)?(?:test|spec)_(?!helper)[^/]*\.rb")
    support_files = (r"/spec/.*\.rb",)
    config_files = ("/Gemfile", r"/\.rspec", r"\.gemspec", r"/(?:spec|rails|test)_helper\.rb")
    file_endings = (".rb",)

    def read_results(self, output: str) -> dict[str, Result]:
        import json

        lines = read_text(self.report_path, limit=-1).split("\n")[:-1]
        tests: list[ReportedTest] = [json.loads(line) for line in lines]
        # They run in a random order, and tests of one name are numbered by their place.
        tests.sort(key=lambda test: (test["file"], test["line"], test["order"]))
        results: dict[str, Result] = {}
        for test in tests:
            file = self.relative(test["file"])
            result = Result(test["status"], file)
            if test["status"] == "failed":
                result = self._failed(test, file)
            add_test(results, f"{file}::{test['name']}".removesuffix("::"), result)
        return results

    @staticmethod
    def visible_tests(file: str, text: str) -> list[str]:
        # Names are made as the file runs, so the file stands for its tests.
        if re.search(r"(?m)^\s*(?:def test_|(?:it|test|specify|scenario)[ (])", text):
            return [file]
        return []

    def _failed(self, test: ReportedTest, file: str) -> Result:
        from agent_kit.testing.runners.traces import Frame, Trace

        error_type: ErrorType = "other"
        if test["error"] == "SyntaxError":
            error_type = "syntax"
        elif test["unknown_name"]:
            error_type = "unknown_name"
        places = re.findall(r"(?m)^(.+?):(\d+)(?::in |$)", test["trace"])
        frames = [Frame(self.relative(path), int(line)) for path, line in places]
        trace = Trace(error_type, frames, is_loading=not test["name"])
        message = test["message"]
        if not test["error"].startswith(("RSpec::", "Minitest::", "Test::Unit::")):
            message = f"{test['error']}: {message}"
        place = [*trace.project_frames(self.root), file][0]
        detail = failures.summarize(message, str(place))
        return Result("failed", file, detail, failure=self.classify(trace, file))


class RSpec(RubyRunner):
    command_pattern = r"\b(?:rspec|rake\s+spec)"
    agent_commands = ("(?:bundle exec )?(?:rspec|rake spec)",)
    preload_name = "rspec"
    early_stop_marks = ("errors? occurred outside of examples",)


class Minitest(RubyRunner):
    command_pattern = r"\b(?:rake|rails)\s+test"
    agent_commands = ("(?:bundle exec )?(?:rake|rails) test",)
    preload_name = "minitest"
