"""pytest"""

from __future__ import annotations

import glob
import os
import shlex

from agent_kit.testing.runners import Result, Runner, junit, line, quoted


class Pytest(Runner):
    pattern = r"\b(?:pytest|py\.test)(?:\.exe)?"
    chooses = "tests"

    def options(self) -> list[str]:
        # No stopping early: one red test or broken import must not hide the next.
        rest = ["-ojunit_family=xunit1", "--maxfail=0", "--continue-on-collection-errors"]
        return [f"--junitxml={self.report}", *rest]

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        only = []
        if files is not None:
            # Given as arguments, files would be run even where the project's settings ignore them.
            patterns = [glob.escape(os.path.join(self.root, file)) for file in files]
            only = ["-o", f"python_files={shlex.join(patterns)}"]
        return line(start, [*words, *quoted(self.options() + only)])

    def results(self, output: str) -> dict[str, Result]:
        return junit.read(self.report)
