"""cargo test"""

from __future__ import annotations

import re

from agent_kit.testing.results import Result
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.protocol import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.results import Status

_STATUSES: dict[str, Status] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_TARGET_HEADING = r"(?m)^ +(?:Running (?:unittests )?|Doc-tests )(\S+).*"
_TEST_LINE = r"(?m)^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)"


class Cargo(Runner):
    command_pattern = r"\bcargo\s+(?:\+\S+\s+)?test"
    agent_commands = ("cargo test",)
    file_endings = (".rs",)
    keeps_tests_in_source = True

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        # A quiet run prints dots instead of names.
        kept = [word for word in configured if word not in ("-q", "--quiet", "--no-fail-fast")]
        return ["--no-fail-fast", *kept]

    def read_results(self, output: str) -> dict[str, Result]:
        results = {}
        _, *sections = re.split(_TARGET_HEADING, output)
        for target, section in zip(sections[::2], sections[1::2]):
            file = self.relative(target)
            for test, outcome in re.findall(_TEST_LINE, section):
                # A doc test is named after its line, which moves with every edit above it.
                name = re.sub(r" \(line [0-9]+\)", "", test)
                test_id = f"{file}::{name}"
                if test_id not in results or outcome == "FAILED":
                    detail = failures.summarize(_panic_message(test, section))
                    results[test_id] = Result(_STATUSES[outcome], file, detail)
        return results

    @staticmethod
    def variables_for_copy(root: str) -> dict[str, str]:
        return {"CARGO_TARGET_DIR": f"{root}/target"}


def _panic_message(test: str, section: str) -> str:
    """Return what a test printed, from where it panicked."""
    printed = section.partition(f"---- {test} stdout ----")[2]
    for ending in ("\nnote: run with", "\n---- ", "\nfailures:"):
        printed = printed.partition(ending)[0]
    return printed.rpartition("panicked at ")[2]
