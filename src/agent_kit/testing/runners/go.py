"""go test. Its cache already skips the packages that a change cannot reach."""

from __future__ import annotations

import glob
import json
import re

from agent_kit.files import read_text
from agent_kit.testing.runners import Result, Runner, brief, line

_STATUS = {"pass": "passed", "fail": "failed", "skip": "skipped"}


class Go(Runner):
    pattern = r"\bgo\s+test"
    uncached = ("-count=1",)

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        return line(start, ["-json", *(word for word in words if word != "-failfast")])

    def results(self, output: str) -> dict[str, Result]:
        found: dict[str, Result] = {}
        printed: dict[str, str] = {}
        files: dict[str, dict[str, str]] = {}
        # Compiler errors are plain text before Go 1.24.
        errors = "\n".join(
            re.findall(r'(?m)(?:^|"Output":")([^\s"]+\.go:\d+:\d+: .*?)(?:\\n"\}|$)', output)
        )
        for row in map(json.loads, re.findall(r'(?m)^\{"Time".*\}$', output)):
            package, test = row["Package"], row.get("Test")
            name = f"{package}::{test}" if test else package
            if row["Action"] == "output" and not row["Output"].lstrip().startswith(("===", "---")):
                printed[name] = printed.get(name, "") + row["Output"]
            elif test and row["Action"] in _STATUS:
                if package not in files:
                    files[package] = self.files(package)
                detail = self.detail(printed.get(name, "")) if row["Action"] == "fail" else ""
                found[name] = Result(
                    _STATUS[row["Action"]], files[package].get(test.partition("/")[0], ""), detail
                )
            elif row["Action"] == "fail":
                failing = (each for each in found if found[each].status == "failed")
                if not any(each.startswith(package + "::") for each in failing):
                    found[name] = Result("failed", "", brief("", errors or printed.get(name, "")))
        return found

    def detail(self, text: str) -> str:
        """A panic's trace starts in Go's own code."""
        said, is_panic, trace = text.partition("\ngoroutine ")
        if not is_panic:
            return brief("", text)
        place = re.search(rf"(?m)^\t{re.escape(self.root)}/(\S+:\d+)", trace)
        return brief(place[1] if place else "", f"{said}\nThe package's later tests did not run.")

    def files(self, package: str) -> dict[str, str]:
        """Which file each of a package's tests is in."""
        module = re.search(r"(?m)^module\s+(\S+)", read_text(f"{self.root}/go.mod"))
        folder = self.root + package.removeprefix(module[1] if module else package)
        return {
            name: self.relative(path)
            for path in glob.glob(glob.escape(folder) + "/*_test.go")
            for name in re.findall(r"(?m)^func (\w+)\(", read_text(path))
        }
