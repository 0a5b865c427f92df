# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Python's unittest"""

from __future__ import annotations

import os
import re

from agent_kit.run_tests.runners import Result, Runner, brief, line, quoted


class Unittest(Runner):
    pattern = r"-m\s+unittest"
    chooses = "tests"

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        words = [word for word in words if word not in ("-f", "--failfast", "-q", "--quiet")]
        modules = [os.path.basename(file).removesuffix(".py") for file in files or ()]
        filters = [word for name in modules for word in ("-k", f"*{name}.*")]
        return line(start, [*words, "-v", "-b", *quoted(filters)])

    def results(self, output: str) -> dict[str, Result]:
        listing, *faults = re.split(r"(?m)^={70}\n", output)
        found = {}
        start = next((d for d in ("tests", "test") if os.path.isdir(f"{self.root}/{d}")), "")
        _, *rest = re.split(r"(?m)^(\w+) \(([\w.]+)\)", listing)
        for method, owner, outcome in zip(rest[::3], rest[1::3], rest[2::3]):
            name = _name(method, owner)
            skipped = re.search(r"\.\.\. (?:skipped|expected failure)", outcome)
            found[name] = Result("skipped" if skipped else "passed", self.file(name, start))
        for fault in faults:
            if match := re.match(r"\w[\w ]*: ([\w.]+) \(([\w.]+)\)", fault):
                name = _name(match[1], match[2])
                frames = re.findall(r'File "(.+)", line (\d+).*\n +(.*)', fault)
                own = [
                    (path, *more) for path, *more in frames if path.startswith(self.root)
                ] or frames
                place, code = (
                    (f"{os.path.relpath(own[-1][0], self.root)}:{own[-1][1]}", own[-1][2])
                    if own
                    else ("", "")
                )
                error = re.findall(r"(?m)^[\w.]*(?:Error|Exception)\b.*", fault)[-1:]
                found[name] = Result(
                    "failed", self.file(name, start), brief(place, "\n".join([code, *error]))
                )
        return found

    def file(self, name: str, start: str) -> str:
        parts = name.split(".")
        options = (
            os.path.join(top, *parts[:n]) + ".py"
            for n in range(len(parts), 0, -1)
            for top in ("", start)
        )
        return next((path for path in options if os.path.isfile(os.path.join(self.root, path))), "")


def _name(method: str, owner: str) -> str:
    if owner.startswith("unittest.loader."):  # a module that could not be imported
        return method
    # From Python 3.11 the brackets hold the method too.
    return owner if owner.endswith("." + method) else f"{owner}.{method}"
