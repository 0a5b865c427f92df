"""What `go test` prints, with -json or with -v."""

from __future__ import annotations

import glob
import json
import os
import re

from agent_kit.files import read_text
from agent_kit.testing.results import Result, add_repeat, add_test
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.protocol import Runner
from agent_kit.testing.runners.traces import Frame, is_placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.results import Status

_STATUSES: dict[str, Status] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
# Plain text before Go 1.24, and inside an event since.
_COMPILER_ERROR = r'(?m)(?:^|"Output":")([^\s"]+\.go:\d+:\d+: .*?)(?:\\n"\}|$)'
_PACKAGE_LINE = r"(ok|FAIL|\?) *\t(\S+)"


class Event:
    def __init__(self, action: str, package: str, test: str, text: str = "") -> None:
        self.action = action
        self.package = package
        self.test = test  # empty for the package as a whole
        self.text = text

    def test_id(self) -> str:
        return f"{self.package}::{self.test}".removesuffix("::")


def json_events(output: str) -> list[Event]:
    events = []
    for line in re.findall(r'(?m)^\{"Time".*\}$', output):
        event = json.loads(line)
        test = event.get("Test", "")
        events.append(Event(event["Action"], event["Package"], test, event.get("Output", "")))
    return events


def verbose_events(output: str) -> list[Event]:
    """Return the events in the output of -v. There are none unless every test is seen to end."""
    events: list[Event] = []
    pending: list[Event] = []  # the package is named only after its tests
    test = ""
    for line in output.splitlines(keepends=True):
        if mark := re.match(r"=== (RUN|CONT|NAME) +(\S*)", line):
            test = mark[2]
            pending.append(Event(mark[1].lower(), "", test))
        elif ending := re.match(r" *--- (PASS|FAIL|SKIP): (\S+) \(", line):
            pending.append(Event(ending[1].lower(), "", ending[2]))
        elif package := re.match(_PACKAGE_LINE, line):
            started = sorted(event.test for event in pending if event.action == "run")
            ended = sorted(event.test for event in pending if event.action in _STATUSES)
            is_quiet = package[1] == "ok" and not started and "[no tests to run]" not in line
            if started != ended or is_quiet:
                return []
            pending.append(Event("output", "", "", line))
            pending.append(Event("fail" if package[1] == "FAIL" else "pass", "", ""))
            for event in pending:
                event.package = package[2]
            events += pending
            pending = []
            test = ""
        else:
            pending.append(Event("output", "", test, line))
    if any(event.action == "run" for event in pending):
        return []
    return events


class Reader:
    """Turns one run's events into results."""

    def __init__(self, runner: Runner, output: str) -> None:
        self.runner = runner
        self.compiler_errors = "\n".join(re.findall(_COMPILER_ERROR, output))
        self.modules = _module_folders(runner.cwd)
        self.files_by_package: dict[str, dict[str, list[str]]] = {}
        self.results: dict[str, Result] = {}
        self.printed: dict[str, str] = {}  # by test id, or by package
        self.running: dict[str, Event] = {}

    def read(self, events: list[Event]) -> dict[str, Result]:
        for event in events:
            test_id = event.test_id()
            if event.action == "output":
                if not event.text.lstrip().startswith(("===", "---")):
                    self.printed[test_id] = self.printed.get(test_id, "") + event.text
            elif event.action == "run":
                self.running[test_id] = event
            elif event.test and event.action in _STATUSES:
                self._end_test(event, _STATUSES[event.action])
            elif event.action == "fail":
                self._fail_package(event.package)
        return self.results

    def has_seen_every_test(self) -> bool:
        """Tell whether each package's files have no test but those read. Go prints no totals."""
        for package, files_by_function in self.files_by_package.items():
            for function in files_by_function:
                is_test = re.match(r"Test(?!Main$)(?![a-z])", function)
                if is_test and f"{package}::{function}" not in self.results:
                    return False
        return True

    def _end_test(self, event: Event, status: Status) -> None:
        test_id = event.test_id()
        self.running.pop(test_id, None)
        printed = self.printed.pop(test_id, "")
        files = self._files_by_function(event.package).get(event.test.partition("/")[0], [""])
        # A package and its external test package may each have a test of one name.
        is_namesake = len(files) > 1 and test_id in self.results
        result = Result(status, files[-1] if is_namesake else files[0])
        if status == "failed":
            result.detail = self._summarize(printed)
            result.failure = "behaviour"
            lines = re.findall(rf"\b{re.escape(os.path.basename(result.file))}:(\d+)", printed)
            frame = Frame(result.file, int(lines[0])) if result.file and lines else None
            if frame and is_placeholder(self.runner.root, frame):
                result.failure = "placeholder"
        if is_namesake:
            add_test(self.results, test_id, result)
        else:
            add_repeat(self.results, test_id, result)

    def _fail_package(self, package: str) -> None:
        # A time-out or an exit ends the package without a word about the test that was running.
        for event in list(self.running.values()):
            if event.package == package and self.printed.get(event.test_id()):
                self._end_test(event, "failed")
        for test_id, result in self.results.items():
            if result.status == "failed" and test_id.startswith(f"{package}::"):
                return
        printed = self.printed.get(package, "")
        if re.search(r"\[(?:build|setup) failed\]", printed):
            detail = failures.summarize(self.compiler_errors or printed)
            self.results[package] = Result("failed", detail=detail, failure="load")
            return
        detail = self._summarize(printed)
        has_product_panicked = re.match(r"\S+(?<!_test)\.go:\d+: ", detail)  # in an `init`
        failure = "behaviour" if has_product_panicked else "load"
        self.results[package] = Result("failed", detail=detail).replace(failure=failure)

    def _summarize(self, printed: str) -> str:
        message, is_panic, trace = printed.partition("\ngoroutine ")
        if not is_panic:
            return failures.summarize(printed)
        message += "\nThe package's later tests did not run."
        # A panic's trace starts in Go's own code, so look for the project's.
        if frame := re.search(rf"(?m)^\t{re.escape(self.runner.root)}/(\S+:\d+)", trace):
            return failures.summarize(message, frame[1])
        return failures.summarize(message)

    def _files_by_function(self, package: str) -> dict[str, list[str]]:
        """Return the files that define each of a package's tests, in the order that they run."""
        if package in self.files_by_package:
            return self.files_by_package[package]
        folder = self.runner.cwd
        for module in sorted(self.modules, key=len):
            if f"{package}/".startswith(f"{module}/"):
                folder = self.modules[module] + package.removeprefix(module)
        texts = {path: read_text(path) for path in glob.glob(f"{glob.escape(folder)}/*_test.go")}
        files: dict[str, list[str]] = {}
        for path in sorted(texts, key=lambda path: _is_external(texts[path])):
            for function in re.findall(r"(?m)^func (\w+)\(", texts[path]):
                files.setdefault(function, []).append(self.runner.relative(path))
        self.files_by_package[package] = files
        return files


def _is_external(text: str) -> bool:
    return bool(re.search(r"(?m)^package \w+_test\b", text))


def _module_folders(start: str) -> dict[str, str]:
    """Return the folder of each module that can be reached from `start`, by the module's path."""
    folders = [os.path.normpath(start)]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    for folder in list(folders):
        used = re.findall(r"(?m)^(?:use)?\s+\"?([\w.][^\s\"]*)", read_text(f"{folder}/go.work"))
        folders += [os.path.join(folder, member) for member in used]
    modules: dict[str, str] = {}
    for folder in folders:
        if module := re.search(r'(?m)^module\s+"?([^\s"]+)', read_text(f"{folder}/go.mod")):
            modules.setdefault(module[1], folder)
    return modules
