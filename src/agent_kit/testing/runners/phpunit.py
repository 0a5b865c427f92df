"""PHPUnit"""

from __future__ import annotations

import os
import re

from agent_kit.files import read_text
from agent_kit.testing.results import Result, add_test, without_number
from agent_kit.testing.runners import failures, junit
from agent_kit.testing.runners.protocol import Runner, Wanted, quote_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from agent_kit.testing.runners.traces import ErrorType

_SETTINGS_FILES = ("phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist")
_PATH_ELEMENTS = ("directory", "file", "exclude", "includePath")
_PATH_ATTRIBUTES = r"bootstrap|target|\w+(?:File|Directory)"
_UNKNOWN_NAME = (
    r'Error: (?:(?:Class|Interface) ["\']|Call to undefined function|Undefined constant)'
)


class PhpUnit(Runner):
    command_pattern = r"\bphpunit(?:\.phar)?"
    agent_commands = ("phpunit", "composer test")
    test_files = (r"Test(?<=[a-z\d]Test)\.php",)
    config_files = (r"/composer\.json", r"/phpunit(?:\.dist)?\.xml(?:\.dist)?")
    file_endings = (".php",)

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        kept = [word for word in configured if not word.startswith("--stop-on-")]
        # Before the project's own, since PHPUnit 9 reads no option after a path.
        options = quote_all(["--log-junit", self.report_path])
        kept, _ = _without_option(kept, ("--log-junit",))
        without_settings, settings_file = _without_option(kept, ("-c", "--configuration"))
        if copy := self._settings_without_stops(settings_file):
            return [*options, *quote_all(["--configuration", copy]), *without_settings]
        return [*options, *kept]

    def arguments_for_only(self, configured: list[str], wanted: Wanted) -> list[str]:
        arguments = self.arguments(configured, None)
        names_by_file = wanted.names_by_file()
        if not names_by_file or any(word.startswith("--filter") for word in configured):
            return arguments
        patterns = []
        for file, names in names_by_file.items():
            if not names:
                classes = re.findall(r"\bclass (\w+)", read_text(f"{self.root}/{file}"))
                patterns += [f"{name}::" for name in classes]
            for name in names:
                class_name, _, method = without_number(name).partition("::")
                method = method.partition(" ")[0]  # less its data set
                patterns.append(rf"{class_name.rpartition('.')[2]}::{method}\b")
        return [*quote_all(["--filter", f"/(?:{'|'.join(patterns)})/"]), *arguments]

    def has_reported(self) -> bool:
        return os.path.exists(self.report_path) and os.path.getsize(self.report_path) > 0

    def read_results(self, output: str) -> dict[str, Result]:
        results: dict[str, Result] = {}
        for case in junit.read_cases(self.report_path):
            result = junit.to_result(case)
            if result.file:
                result.file = self.relative(result.file)
            fault = junit.fault_of(case)
            if fault is not None:
                result = self._failed(fault, result)
            add_test(results, junit.id_of(case, ""), result)
        return results

    @staticmethod
    def visible_tests(file: str, text: str) -> list[str]:
        # Data sets add to a test's name, so the file stands for its tests.
        has_tests = re.search(r"function test|#\[Test\]|@test\b", text)
        if has_tests and not re.search(r"(?m)^\s*abstract class", text):
            return [file]
        return []

    def _failed(self, fault: Element, result: Result) -> Result:
        from agent_kit.testing.runners.traces import Frame, Trace

        if "Risky" in fault.get("type", ""):  # as when it asserts nothing, which fails no run
            return Result("skipped", result.file)
        text = (fault.text or "").partition("\n")[2]  # after the test's name
        frame_line = r"(?m)^(\S.*\.php):(\d+)$"
        places = re.findall(frame_line, text)
        frames = [Frame(self.relative(path), int(line)) for path, line in places]
        error_type: ErrorType = "other"
        if fault.get("type") == "ParseError":
            error_type = "syntax"
        elif fault.get("type") == "Error" and re.match(_UNKNOWN_NAME, text):
            error_type = "unknown_name"
        trace = Trace(error_type, frames, is_loading=False)
        place = [*trace.project_frames(self.root), result.file][0]
        detail = failures.summarize(re.sub(frame_line, "", text), str(place))
        return result.replace(detail=detail, failure=self.classify(trace, result.file))

    def _settings_without_stops(self, settings_file: str) -> str:
        """Return a copy of the settings if they stop at a failure, which no option can undo."""
        from xml.etree import ElementTree

        named = os.path.join(self.cwd, settings_file)
        candidates = [named, *(os.path.join(named, name) for name in _SETTINGS_FILES)]
        paths = [path for path in candidates if os.path.isfile(path)]
        if not paths or not re.search(r"stopOn\w+=.true", read_text(paths[0])):
            return ""
        try:
            settings = ElementTree.parse(paths[0])
        except ElementTree.ParseError:
            return ""
        folder = os.path.dirname(paths[0])  # its paths start from here
        for element in settings.iter():
            if element.tag in _PATH_ELEMENTS and (element.text or "").strip():
                element.text = os.path.join(folder, (element.text or "").strip())
            for name, value in element.items():
                if name.startswith("stopOn"):
                    element.set(name, "false")
                elif re.fullmatch(_PATH_ATTRIBUTES, name) and value not in ("true", "false"):
                    element.set(name, os.path.join(folder, value))
        copy = f"{self.report_path}.xml"
        settings.write(copy)
        return copy


def _without_option(words: list[str], names: tuple[str, ...]) -> tuple[list[str], str]:
    """Return the arguments less an option that takes a value, and that value."""
    for position, word in enumerate(words):
        name, has_value, value = word.partition("=")
        if name not in names:
            continue
        if has_value:
            return [*words[:position], *words[position + 1 :]], value.strip("'\"")
        value = " ".join(words[position + 1 : position + 2])
        return [*words[:position], *words[position + 2 :]], value.strip("'\"")
    return words, ""
