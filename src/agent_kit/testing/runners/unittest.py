"""Python's unittest"""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit.testing.results import Result
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.protocol import quote_all
from agent_kit.testing.runners.python import PythonRunner

# `method (module.Class)`, or `module (unittest.loader...)` for one that could not be imported.
_LISTED_TEST = r"(?m)^(\w+|[\w.]+(?= \(unittest)) \(([\w.]+)\)"
_FAILURE_HEADING = r"\w[\w ]*: ([\w.]+) \(([\w.]+)\)"


class Unittest(PythonRunner):
    command_pattern = r"-m\s+unittest"
    agent_commands = ("unittest",)
    selection = "test_files"

    start_folder = ""  # where module names start from

    def arguments(self, configured: list[str], files: list[str] | None) -> list[str]:
        kept = [word for word in configured if word not in ("-f", "--failfast", "-q", "--quiet")]
        for option, value in zip(kept, kept[1:]):
            if option in ("-s", "--start-directory"):
                self.start_folder = value
        filters = []
        for file in files or ():
            module = os.path.basename(file).removesuffix(".py")
            filters += ["-k", f"*{module}.*"]
        return [*kept, "-v", "-b", *quote_all(filters)]

    def read_results(self, output: str) -> dict[str, Result]:
        listing, *failure_reports = re.split(r"(?m)^={70}\n", output)
        results = {}
        _, *fields = re.split(_LISTED_TEST, listing)
        for method, owner, outcome in zip(fields[::3], fields[1::3], fields[2::3]):
            test_id, file = self._identify(method, owner)
            if re.search(r"\.\.\. (?:skipped|expected failure)", outcome):
                results[test_id] = Result("skipped", file)
            else:
                results[test_id] = Result("passed", file)
        for report in failure_reports:
            if heading := re.match(_FAILURE_HEADING, report):
                test_id, file = self._identify(heading[1], heading[2])
                results[test_id] = Result("failed", file, self._summarize(report))
        return results

    def _identify(self, method: str, owner: str) -> tuple[str, str]:
        """Return the test's id, as pytest would give it, and its file."""
        if owner.startswith("unittest.loader."):  # a module that could not be imported
            dotted_name = method
        elif method.startswith(("setUp", "tearDown")) or owner.endswith(f".{method}"):
            dotted_name = owner  # from Python 3.11 the brackets hold the method too
        else:
            dotted_name = f"{owner}.{method}"
        parts = dotted_name.split(".")
        for count in range(len(parts), 0, -1):
            for folder in (self.start_folder, "", "tests", "test"):
                file = posixpath.normpath(posixpath.join(folder, *parts[:count]) + ".py")
                if os.path.isfile(os.path.join(self.root, file)):
                    return "::".join([file, *parts[count:]]), file
        return "::".join(parts), ""

    def _summarize(self, report: str) -> str:
        """Return the last error, with the last line of the project's code that led to it."""
        errors = re.findall(r"(?m)^[\w.]*(?:Error|Exception)\b.*", report)
        last_error = errors[-1] if errors else ""
        frames = re.findall(r'File "(.+)", line (\d+).*\n +(.*)', report)
        for path, line_number, code in reversed(frames):
            if path.startswith(self.root):
                return failures.summarize(f"{code}\n{last_error}", f"{path}:{line_number}")
        return failures.summarize(last_error)
