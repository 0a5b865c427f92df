"""cargo test"""

from __future__ import annotations

import re

from agent_kit.testing.runners import Result, Runner, brief, line

_STATUS = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


class Cargo(Runner):
    pattern = r"\bcargo\s+(?:\+\S+\s+)?test"

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        # A quiet run prints dots instead of names.
        kept = [word for word in words if word not in ("-q", "--quiet", "--no-fail-fast")]
        return line(start, ["--no-fail-fast", *kept])

    def results(self, output: str) -> dict[str, Result]:
        found = {}
        _, *rest = re.split(r"(?m)^ +(?:Running (?:unittests )?|Doc-tests )(\S+).*", output)
        for target, text in zip(rest[::2], rest[1::2]):
            target = self.relative(target)
            for test, outcome in re.findall(
                r"(?m)^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)", text
            ):
                printed = text.partition(f"---- {test} stdout ----")[2].partition(
                    "\nnote: run with"
                )[0]
                printed = re.sub(
                    r"(?s).*panicked at ",
                    "",
                    printed.partition("\n---- ")[0].partition("\nfailures:")[0],
                )
                # A doc test is named after its line, which moves with every edit above it.
                name = f"{target}::{re.sub(r' [(]line [0-9]+[)]', '', test)}"
                if name not in found or outcome == "FAILED":
                    found[name] = Result(_STATUS[outcome], target, brief("", printed))
        return found
