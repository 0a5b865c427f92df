"""node --test"""

from __future__ import annotations

import json

from agent_kit.files import read_text
from agent_kit.testing.results import Result
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.javascript import JavaScriptRunner
from agent_kit.testing.runners.protocol import quote_all

_REPORTER_OPTIONS = ("--test-reporter", "--test-reporter-destination")
_OPTIONS_WITH_VALUE = (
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


class Node(JavaScriptRunner):
    command_pattern = r"\b(?:node|tsx)\b[^;&|]*?--test(?![-\w])"
    agent_commands = ("node --test",)
    selection = "test_files"

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        import pathlib

        reporter = pathlib.Path(f"{self.report_path}.mjs")
        reporter.write_bytes(_REPORTER)
        options = [
            f"--test-reporter={reporter.as_uri()}",
            f"--test-reporter-destination={self.report_path}",
        ]
        kept = []
        for word, previous in zip(configured, ["", *configured]):
            if word.startswith(_REPORTER_OPTIONS) or previous in _REPORTER_OPTIONS:
                continue
            is_path = not word.startswith("-") and previous not in _OPTIONS_WITH_VALUE
            if files is None or not is_path:
                kept.append(word)
        return [*quote_all(options), *kept, *quote_all(files or [])]

    def read_results(self, output: str) -> dict[str, Result]:
        results = {}
        titles: list[str] = []  # of the running test, and the suites around it
        stderr_by_file: dict[str, str] = {}
        for line in read_text(self.report_path, limit=-1).splitlines():
            event = json.loads(line)
            file = self.relative(event.get("file", ""))
            if event["type"] == "test:stderr":
                stderr_by_file[file] = stderr_by_file.get(file, "") + event["message"]
                continue
            if event["type"] == "test:start":
                titles[event["nesting"] :] = [event["name"]]
                continue
            if event.get("kind") == "suite":
                continue

            if self.relative(event["name"]) == file:  # it is about the file as a whole
                test_id = file
                trace = stderr_by_file.get(file, "").partition("\nNode.js v")[0]
            else:
                full_title = " > ".join(titles[: event["nesting"] + 1])
                test_id = f"{file}::{full_title}"
                trace = event["details"]

            if event.get("skip") or event.get("todo"):
                results[test_id] = Result("skipped", file)
            elif event["type"] == "test:fail":
                results[test_id] = Result("failed", file, failures.summarize_trace(trace, file))
            else:
                results[test_id] = Result("passed", file)
        return results
