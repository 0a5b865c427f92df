"""What `cargo test` prints."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit.files import read_text
from agent_kit.testing import inline_tests
from agent_kit.testing.results import Result, add_test
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.protocol import Runner
from agent_kit.testing.runners.traces import Frame, is_placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.results import Failure, Status

_STATUSES: dict[str, Status] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_TARGET_HEADING = r"(?m)^ +(?:Running (?:unittests )?(\S+) \((.+)\)|Doc-tests (\S+))$"
_TEST_LINE = r"(?m)^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)"
_TOTALS = r"(?m)^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored"
_DOC_LINE = r" \(line (\d+)\)"


class _Target:
    """One program of tests, or one crate's doc tests, and what it printed."""

    def __init__(self, runner: Runner, source: str, program: str, printed: str) -> None:
        self.runner = runner
        self.printed = printed
        self.is_docs = not program
        # The heading's path is from the package. The compiler's list of sources has them from
        # the workspace, which tells one member's src/lib.rs from another's.
        sources = read_text(os.path.join(runner.cwd, program.removesuffix(".exe") + ".d"))
        paths = re.findall(r"(?m)^(\S.*\.rs):$", sources.replace("\\ ", " "))
        self.files = [self.locate(path) for path in paths]
        self.name = source  # what its tests' ids start with
        if self.files:
            self.name = self.files[0]
        elif program:
            self.name = runner.relative(source)

    def locate(self, path: str) -> str:
        """Return the file for a path from the workspace, which may be above the root."""
        folder = os.path.abspath(self.runner.cwd)
        while not os.path.exists(os.path.join(folder, path)):
            if os.path.dirname(folder) == folder:
                return self.runner.relative(path)
            folder = os.path.dirname(folder)
        return self.runner.relative(os.path.join(folder, path))

    def file_of(self, test: str) -> str:
        if self.is_docs:
            return self.locate(test.partition(" - ")[0])
        *modules, function = test.split("::")
        file = self.name
        folder = posixpath.dirname(file)
        for module in modules:
            folder = posixpath.join(folder, module)
            for candidate in (f"{folder}.rs", f"{folder}/mod.rs"):
                if candidate in self.files:
                    file = candidate
        if "#[path" not in self._text(file):
            return file
        defining = [other for other in self.files if f"fn {function}(" in self._text(other)]
        return defining[0] if len(defining) == 1 else file

    def result(self, test: str, status: Status) -> Result:
        file = self.file_of(test)
        is_inline = file.endswith(".rs") and not self.runner.is_test_code(file)
        result = Result(status, file, is_inline=is_inline)
        if status == "failed":
            message = _panic_message(test, self.printed)
            result.detail = failures.summarize(message)
            result.failure = self._classify(message, file)
        return result

    def _classify(self, message: str, file: str) -> Failure:
        if self.is_docs and "Couldn't compile the test" in message:
            return "load"
        place = re.match(r"(\S+\.rs):(\d+):\d+:", message)
        if self.is_docs or not place or self.locate(place[1]) != file:
            return "behaviour"
        frame = Frame(file, int(place[2]))
        # The product's own `todo!()` is behaviour, also where it shares the test's file.
        is_in_test = frame.line in inline_tests.test_lines(file, self._text(file))
        if is_in_test and is_placeholder(self.runner.root, frame):
            return "placeholder"
        return "behaviour"

    def _text(self, file: str) -> str:
        return read_text(os.path.join(self.runner.root, file))


def read(runner: Runner, output: str) -> dict[str, Result]:
    results: dict[str, Result] = {}
    _, *fields = re.split(_TARGET_HEADING, output)
    for start in range(0, len(fields), 4):
        source, program, crate, printed = fields[start : start + 4]
        target = _Target(runner, source or crate, program or "", printed)
        for test, outcome in sorted(re.findall(_TEST_LINE, printed), key=_doc_line):
            # A doc test is named after its line, which moves with every edit above it.
            name = re.sub(_DOC_LINE, "", test)
            add_test(results, f"{target.name}::{name}", target.result(test, _STATUSES[outcome]))
        if "process didn't exit successfully" in printed:  # it aborted, or has its own harness
            detail = failures.excerpt(printed)
            results[target.name] = Result("failed", target.name, detail, failure="behaviour")
    return results


def is_complete(output: str) -> bool:
    """Tell whether the output is there from its start, and names as many tests as it counts."""
    if not re.search(r"(?m)^ +Finished ", output):
        return False
    sections = re.split(_TARGET_HEADING, output)[4::4]
    for printed in sections:
        totals = re.findall(_TOTALS, printed)
        counted = sum(int(count) for counts in totals for count in counts)
        if not totals or counted != len(re.findall(_TEST_LINE, printed)):
            return False
    return bool(sections)


def _doc_line(test_and_outcome: tuple[str, str]) -> int:
    """Return the line of a doc test, by which those of one item are numbered."""
    line = re.search(_DOC_LINE, test_and_outcome[0])
    return int(line[1]) if line else 0


def _panic_message(test: str, section: str) -> str:
    """Return what a test printed, from where it panicked."""
    printed = section.partition(f"---- {test} stdout ----")[2]
    for ending in ("\nnote: run with", "\nstack backtrace:", "\n---- ", "\nfailures:"):
        printed = printed.partition(ending)[0]
    return printed.rpartition("panicked at ")[2]
