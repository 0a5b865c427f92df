"""Jest, and Vitest, which writes the same report. Both find related tests themselves."""

from __future__ import annotations

import json
import re

from agent_kit.files import read_bytes
from agent_kit.testing.runners import Result, Runner, brief, line, place_in, quoted


class Jest(Runner):
    pattern = r"\bjest(?:\.js)?"
    chooses = "itself"

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        words = [word for word in words if not word.startswith(("--watch", "--bail"))]
        related = ["--findRelatedTests", *files] if files else []
        # --ci: a run that nobody asked for must not write new snapshots.
        options = ["--ci", "--bail=0", "--passWithNoTests", "--json", f"--outputFile={self.report}"]
        return line(start, [*words, *quoted(options + related)])

    def results(self, output: str) -> dict[str, Result]:
        found = {}
        for suite in json.loads(read_bytes(self.report) or "{}").get("testResults", ()):
            file = self.relative(suite["name"])
            tests = suite["assertionResults"]
            for test in tests:
                status = test["status"] if test["status"] in ("passed", "failed") else "skipped"
                trace = "\n".join(test.get("failureMessages") or ())
                name = f"{file}::{test['fullName'].strip()}"
                if name not in found or status == "failed":
                    found[name] = Result(
                        status, file, trace and brief(place_in(trace, file), trace)
                    )
            if suite["status"] == "failed" and all(test["status"] != "failed" for test in tests):
                found[file] = Result("failed", file, _why_unloaded(suite["message"]))
        return found


def _why_unloaded(message: str) -> str:
    """Jest puts a page of general advice before the error itself."""
    error = message.rpartition("Details:")[2].replace("\u25cf Test suite failed to run", "")
    return brief("", re.sub(r"(?m)^ +(?:\d+ )?\|.*", "", error))


class Vitest(Jest):
    pattern = r"\bvitest"

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        words = [
            w
            for w in words
            if w not in ("run", "watch", "--run") and not w.startswith(("--watch", "--bail"))
        ]
        options = [
            "--run",
            "--passWithNoTests",
            "--reporter=json",
            f"--outputFile.json={self.report}",
        ]
        return line(
            start, [*quoted(["related", *files] if files else ["run"]), *words, *quoted(options)]
        )
