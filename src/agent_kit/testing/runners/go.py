"""go test. Its cache already skips the packages that a change cannot reach."""

from __future__ import annotations

import glob
import json
import re

from agent_kit.files import read_text
from agent_kit.testing.results import Result
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.protocol import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.results import Status

_STATUSES: dict[str, Status] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
# Plain text before Go 1.24, and inside an event since.
_COMPILER_ERROR = r'(?m)(?:^|"Output":")([^\s"]+\.go:\d+:\d+: .*?)(?:\\n"\}|$)'


class Go(Runner):
    command_pattern = r"\bgo\s+test"
    agent_commands = ("go test",)
    uncached_options = ("-count=1",)
    test_files = (r"_test\.go",)
    support_files = ("/testdata/.*",)
    file_endings = (".go",)

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        kept = [word for word in configured if word != "-failfast"]
        return ["-json", *kept]

    def read_results(self, output: str) -> dict[str, Result]:
        results: dict[str, Result] = {}
        printed: dict[str, str] = {}  # by test id, or by package
        files_by_package: dict[str, dict[str, str]] = {}
        compiler_errors = "\n".join(re.findall(_COMPILER_ERROR, output))
        for line in re.findall(r'(?m)^\{"Time".*\}$', output):
            event = json.loads(line)
            action = event["Action"]
            package = event["Package"]
            test = event.get("Test")
            test_id = f"{package}::{test}" if test else package
            if action == "output":
                if not event["Output"].lstrip().startswith(("===", "---")):
                    printed[test_id] = printed.get(test_id, "") + event["Output"]
            elif test and action in _STATUSES:
                if package not in files_by_package:
                    files_by_package[package] = self._files_by_function(package)
                file = files_by_package[package].get(test.partition("/")[0], "")
                detail = ""
                if action == "fail":
                    detail = self._summarize(printed.get(test_id, ""))
                results[test_id] = Result(_STATUSES[action], file, detail)
            elif action == "fail" and not _has_failed_test(package, results):
                message = compiler_errors or printed.get(package, "")
                results[package] = Result("failed", detail=failures.summarize(message))
        return results

    @staticmethod
    def visible_tests(file: str, text: str) -> list[str]:
        return [f"{file}::{name}" for name in re.findall(r"(?m)^func (Test(?!Main\b)\w*)\(", text)]

    def _summarize(self, printed: str) -> str:
        message, is_panic, trace = printed.partition("\ngoroutine ")
        if not is_panic:
            return failures.summarize(printed)
        message += "\nThe package's later tests did not run."
        # A panic's trace starts in Go's own code, so look for the project's.
        if frame := re.search(rf"(?m)^\t{re.escape(self.root)}/(\S+:\d+)", trace):
            return failures.summarize(message, frame[1])
        return failures.summarize(message)

    def _files_by_function(self, package: str) -> dict[str, str]:
        """Return the file that each of a package's tests is in."""
        folder = self.root
        if module := re.search(r"(?m)^module\s+(\S+)", read_text(f"{self.root}/go.mod")):
            folder += package.removeprefix(module[1])
        files = {}
        for path in glob.glob(f"{glob.escape(folder)}/*_test.go"):
            for function in re.findall(r"(?m)^func (\w+)\(", read_text(path)):
                files[function] = self.relative(path)
        return files


def _has_failed_test(package: str, results: dict[str, Result]) -> bool:
    return any(
        result.status == "failed" and test_id.startswith(f"{package}::")
        for test_id, result in results.items()
    )
