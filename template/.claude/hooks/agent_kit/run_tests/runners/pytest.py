# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""pytest"""

from __future__ import annotations

import os

from agent_kit.run_tests.runners import Result, Runner, junit, line, quoted

_VALUED = (
    "-c -p -k -m -o -W --rootdir --ignore --deselect --cov --confcutdir --basetemp --cov-config"
)


class Pytest(Runner):
    pattern = r"\b(?:pytest|py\.test)(?:\.exe)?"
    chooses = "tests"

    def options(self) -> list[str]:
        # No stopping early: one red test or broken import must not hide the next.
        rest = ["-ojunit_family=xunit1", "--maxfail=0", "--continue-on-collection-errors"]
        return quoted([f"--junitxml={self.report}", *rest])

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        if files is not None:
            after = ["", *words]
            paths = [
                word
                for word, option in zip(words, after)
                if option not in _VALUED.split() and os.path.exists(os.path.join(self.root, word))
            ]
            # The command's own paths still say which tests belong to the suite.
            starts = tuple("" if p == "." else os.path.normpath(p) + "/" for p in paths or ["."])
            files = [file for file in files if f"{file}/".startswith(starts)]
            if not files:
                return ""
            words = [word for word in words if word not in paths]
        return line(start, [*words, *self.options(), *quoted(files)])

    def results(self, output: str) -> dict[str, Result]:
        return junit.read(self.report)
