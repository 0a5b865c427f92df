"""node --test"""

from __future__ import annotations

import json
import pathlib

from agent_kit.files import read_text
from agent_kit.testing.runners import Result, Runner, brief, line, place_in, quoted

_REPORTING = ("--test-reporter", "--test-reporter-destination")
_VALUED = (
    "--import",
    "--require",
    "-r",
    "--loader",
    "--env-file",
    "--test-name-pattern",
    "--test-timeout",
    "--test-concurrency",
)
# Node's own reporters do not say which file a passing test is in.
_REPORTER = b"""import { fileURLToPath } from "node:url";
export default async function* (events) {
  for await (const { type, data } of events) {
    const error = data.details?.error?.cause ?? data.details?.error;
    const row = { ...data, type, kind: data.details?.type, details: error?.stack ?? String(error) };
    if (row.file?.startsWith("file:")) row.file = fileURLToPath(row.file);
    if (/^test:(start|pass|fail|stderr)/.test(type)) yield JSON.stringify(row) + "\\n";
  }
}"""


class Node(Runner):
    pattern = r"\b(?:node|tsx)\b[^;&|]*?--test(?![-\w])"
    chooses = "tests"

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        reporter = pathlib.Path(self.report + ".mjs")
        reporter.write_bytes(_REPORTER)
        options = [
            f"--test-reporter={reporter.as_uri()}",
            f"--test-reporter-destination={self.report}",
        ]
        kept = []
        for word, option in zip(words, ["", *words]):
            if word.startswith(_REPORTING) or option in _REPORTING:
                continue
            if files is None or word.startswith("-") or option in _VALUED:
                kept.append(word)
        return line(start, [*quoted(options), *kept, *quoted(files)])

    def results(self, output: str) -> dict[str, Result]:
        found = {}
        names: list[str] = []
        errors: dict[str, str] = {}
        for row in map(json.loads, read_text(self.report, -1).splitlines()):
            file = self.relative(row.get("file", ""))
            if row["type"] == "test:stderr":
                errors[file] = errors.get(file, "") + row["message"]
            elif row["type"] == "test:start":
                names[row["nesting"] :] = [row["name"]]
            elif row.get("kind") != "suite":
                whole = self.relative(row["name"]) == file
                name = file if whole else f"{file}::{' > '.join(names[: row['nesting'] + 1])}"
                trace = (
                    errors.get(file, "").partition("\nNode.js v")[0] if whole else row["details"]
                )
                if row.get("skip") or row.get("todo"):
                    found[name] = Result("skipped", file)
                elif row["type"] == "test:fail":
                    found[name] = Result("failed", file, brief(place_in(trace, file), trace))
                else:
                    found[name] = Result("passed", file)
        return found
