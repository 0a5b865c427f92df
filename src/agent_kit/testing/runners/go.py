"""go test. Its cache already skips the packages that a change cannot reach."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit.files import read_text
from agent_kit.project import relative_path
from agent_kit.testing.results import Result
from agent_kit.testing.runners.protocol import Runner, Wanted, quote_all

_TEST_FUNCTION = r"(?m)^func ((?:Test|Example|Fuzz)\w*)\("


class Go(Runner):
    command_pattern = r"\bgo\s+test"
    agent_commands = ("go test",)
    early_stop_marks = (r'(?m)(?:^|"Output":")panic: ',)
    test_files = (r"_test\.go",)
    support_files = ("/testdata/.*",)
    file_endings = (".go",)

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        # By custom, -update makes tests rewrite their golden files.
        dropped = ("-failfast", "--failfast", "-update", "--update")
        kept = [word for word in configured if word.partition("=")[0] not in dropped]
        return ["-json", "-failfast=false", *kept]  # GOFLAGS may have it too

    def arguments_for_only(self, configured: list[str], wanted: Wanted) -> list[str]:
        arguments = ["-count=1", *self.arguments(configured, None)]
        files = wanted.all_files()
        if not files:
            return arguments
        if not any(re.match(r"--?run\b", word) for word in configured):
            functions = {test_id.partition("::")[2].partition("/")[0] for test_id in wanted.tests}
            for file in wanted.files:
                functions.update(re.findall(_TEST_FUNCTION, read_text(f"{self.root}/{file}")))
            arguments = [*quote_all([f"-run=^({'|'.join(sorted(functions))})$"]), *arguments]
        packages = self._packages_of(files)
        if packages and "./..." in arguments:
            position = arguments.index("./...")
            arguments[position : position + 1] = quote_all(packages)
        return arguments

    def read_results(self, output: str) -> dict[str, Result]:
        from agent_kit.testing.runners import go_output

        return go_output.Reader(self, output).read(go_output.json_events(output))

    def read_plain_output(self, output: str) -> dict[str, Result] | None:
        from agent_kit.testing.runners import go_output

        events = go_output.verbose_events(output)
        reader = go_output.Reader(self, output)
        results = reader.read(events)
        if not events or not reader.has_seen_every_test():
            return None
        return results

    def may_have_stopped(self, command: str, output: str) -> bool:
        return "-failfast" in command or super().may_have_stopped(command, output)

    @staticmethod
    def visible_tests(file: str, text: str) -> list[str]:
        return [f"{file}::{name}" for name in re.findall(r"(?m)^func (Test(?!Main\b)\w*)\(", text)]

    def _packages_of(self, files: list[str]) -> list[str]:
        """Return the files' folders, or none if one may be a package that `./...` leaves out."""
        packages = set()
        for file in files:
            path = os.path.join(self.root, file)
            if not os.path.isfile(path):
                continue
            folder = relative_path(os.path.dirname(path), self.cwd)
            if folder != "." and re.search(r"/(?:[._]|testdata\b|vendor\b)", f"/{folder}"):
                return []
            if "//go:build" in read_text(path) or self._is_in_another_module(folder):
                return []
            packages.add(f"./{folder}")
        return sorted(packages)

    def _is_in_another_module(self, folder: str) -> bool:
        while folder not in (".", ""):
            if os.path.exists(os.path.join(self.cwd, folder, "go.mod")):
                return True
            folder = posixpath.dirname(folder)
        return False
