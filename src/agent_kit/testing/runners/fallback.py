"""Any other test command. Its results come from JUnit XML, TAP, or else its exit status."""

from __future__ import annotations

import os

from agent_kit.testing.results import Result
from agent_kit.testing.runners import junit, pytest
from agent_kit.testing.runners.javascript import JavaScriptRunner
from agent_kit.testing.runners.protocol import TEST_FOLDERS, Runner


class Fallback(Runner):
    """The command may be pytest behind make or a script, so that is asked for a report."""

    agent_commands = (
        "(?:make|mvnw?|gradlew?|dotnet) test",
        "(?:npm|pnpm|yarn|bun)(?: run)? test",
    )
    no_tests_status = pytest.Pytest.no_tests_status
    not_installed_errors = ("is not recognized as an internal or external command",)  # cmd.exe
    support_files = TEST_FOLDERS
    config_files = (r"\.lock", r"/\.env[^/]*")

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        return pytest.with_report_options(inherited, self.report_path)

    def read_results(self, output: str) -> dict[str, Result]:
        return junit.read(self.report_path)

    def has_reported(self) -> bool:
        return os.path.exists(self.report_path)

    # Files with other endings may still hold JavaScript, as .vue does.
    visible_tests = staticmethod(JavaScriptRunner.visible_tests)
    is_empty_test = staticmethod(JavaScriptRunner.is_empty_test)
