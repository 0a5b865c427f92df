"""cargo test"""

from __future__ import annotations

import re

from agent_kit.files import read_text
from agent_kit.testing.results import Result, without_number
from agent_kit.testing.runners.protocol import Runner, Wanted, quote_all

# A quiet run prints dots instead of names, and what tests print would break up their lines.
_DROPPED_OPTIONS = ("-q", "--quiet", "--no-fail-fast", "--nocapture", "--no-capture")
_TARGET_OPTION = r"--(?:lib|bins?|tests?|examples?|bench(?:es)?|all-targets|doc)\b"
_OPTIONS_WITH_VALUE = ("-p", "--package", "-F", "--features", "--exclude", "-j", "--test-threads")
MAX_FILTERS = 200  # the length of a command is limited


class Cargo(Runner):
    command_pattern = r"\bcargo\s+(?:\+\S+\s+)?test"
    agent_commands = ("cargo test",)
    early_stop_marks = (r"process didn't exit successfully: .*\(signal",)
    test_files = (r"/tests/.*(?<!/mod)\.rs", r"/tests\.rs", r"_tests?\.rs")
    file_endings = (".rs",)
    keeps_tests_in_source = True

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        kept = [word for word in configured if word not in _DROPPED_OPTIONS]
        return ["--no-fail-fast", *kept]

    def arguments_for_only(self, configured: list[str], wanted: Wanted) -> list[str]:
        # Not by package: that changes which features are on, and so what is built and tested.
        arguments = self.arguments(configured, None)
        if not wanted.all_files() or any(" - " in test_id for test_id in wanted.tests):
            return arguments  # rustdoc cannot be given the name of a doc test
        if not any(re.match(_TARGET_OPTION, word) for word in configured):
            arguments = [*self._target_options(configured, wanted), *arguments]
        names = {without_number(test_id).partition("::")[2] for test_id in wanted.tests}
        if wanted.files or "" in names or len(names) > MAX_FILTERS or _has_filter(configured):
            return arguments
        if "--" not in arguments:
            arguments.append("--")
        return [*arguments, "--exact", *quote_all(sorted(names))]

    def read_results(self, output: str) -> dict[str, Result]:
        from agent_kit.testing.runners import cargo_output

        return cargo_output.read(self, output)

    def read_plain_output(self, output: str) -> dict[str, Result] | None:
        from agent_kit.testing.runners import cargo_output

        if not cargo_output.is_complete(output):
            return None
        return cargo_output.read(self, output)

    def may_have_stopped(self, command: str, output: str) -> bool:
        return "--no-fail-fast" not in command

    @staticmethod
    def variables_for_copy(root: str) -> dict[str, str]:
        return {"CARGO_TARGET_DIR": f"{root}/target"}

    def _target_options(self, configured: list[str], wanted: Wanted) -> list[str]:
        """Return the options that build only the wanted tests' targets, or none if in doubt."""
        if any(re.match(r"-p|--package|--exclude|--manifest-path", word) for word in configured):
            return []
        root_manifest = read_text(f"{self.cwd}/Cargo.toml")
        is_virtual = "[package]" not in root_manifest and "default-members" not in root_manifest
        tests_members = is_virtual or "--workspace" in configured or "--all" in configured
        options = set()
        for source in [*wanted.files, *(test_id.partition("::")[0] for test_id in wanted.tests)]:
            target = re.fullmatch(r"(.*/|)(?:src/lib|tests/([\w-]+)(?:/main)?)\.rs", source)
            if not target:
                return []
            is_member = self.relative(".") != (target[1].rstrip("/") or ".")
            manifest = read_text(f"{self.root}/{target[1]}Cargo.toml")
            is_usual = manifest and not re.search(r"\[\[test\]\]|autotests|\btest *=", manifest)
            if not is_usual or (is_member and not tests_members):
                return []
            text = read_text(f"{self.root}/{source}")
            if source in wanted.files and not target[2] and "```" in text:
                return []  # it has doc tests
            if text:  # to name a target that is not there would fail the run
                options.add(f"--test={target[2]}" if target[2] else "--lib")
        return sorted(options)


def _has_filter(configured: list[str]) -> bool:
    """Tell whether the command may choose tests by name. More names would add to those."""
    for previous, word in zip(["", *configured], configured):
        if word == "--exact" or (not word.startswith("-") and previous not in _OPTIONS_WITH_VALUE):
            return True
    return False
