"""Any other test command. Its results come from JUnit XML, TAP, or else its exit status."""

from __future__ import annotations

from agent_kit.testing.results import Result
from agent_kit.testing.runners import failures, pytest, tap
from agent_kit.testing.runners.javascript import JavaScriptRunner
from agent_kit.testing.runners.protocol import TEST_FOLDERS, Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.results import Failure


class Fallback(Runner):
    """The command may be pytest behind make or a script, so that is asked for a report.

    Its file patterns are those of the languages whose runners have no module here.
    """

    agent_commands = (
        "(?:make|mvnw?|gradlew?|dotnet) test",
        "(?:npm|pnpm|yarn|bun)(?: run)? test",
    )
    no_tests_status = pytest.Pytest.no_tests_status
    not_installed_errors = ("is not recognized as an internal or external command",)  # cmd.exe
    test_files = (
        r"/src/(?:test|[a-z]+Test)/.*(?:Tests?|IT|Spec|Suite)\.(?:java|kt|scala|groovy)",
        r"Tests?/.*Tests?\.(?:cs|fs|vb|swift)",
        r"/tests?/.*Tests?\.(?:cs|fs|vb|swift)",
        r"_test\.(?:exs|dart|zig|c|cc|cpp)",
        r"_spec\.lua",
        r"\.bats",
    )
    support_files = TEST_FOLDERS
    config_files = (r"\.lock", r"/\.env[^/]*")

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        return pytest.with_report_options(inherited, self.report_path)

    def read_results(self, output: str) -> dict[str, Result]:
        return self._pytest().read_results(output)

    def has_reported(self) -> bool:
        return self._pytest().has_reported()

    def read_plain_output(self, output: str) -> dict[str, Result] | None:
        if not tap.is_complete(output):
            return None
        return tap.read(output, self.root)

    def classify_crash(self, output: str) -> Failure:
        return failures.kind_in_output(output)

    def _pytest(self) -> pytest.Pytest:
        runner = pytest.Pytest(self.root, "")
        runner.report_path = self.report_path
        return runner

    # Files with other endings may still hold JavaScript, as .vue does.
    visible_tests = staticmethod(JavaScriptRunner.visible_tests)
    is_empty_test = staticmethod(JavaScriptRunner.is_empty_test)
