"""Python's unittest"""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit.testing.runners import Result, Runner, brief, line, quoted


class Unittest(Runner):
    pattern = r"-m\s+unittest"
    chooses = "tests"

    top = ""  # the folder that module names start from

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        words = [word for word in words if word not in ("-f", "--failfast", "-q", "--quiet")]
        for option, value in zip(words, words[1:]):
            if option in ("-s", "--start-directory"):
                self.top = value
        modules = [os.path.basename(file).removesuffix(".py") for file in files or ()]
        filters = [word for name in modules for word in ("-k", f"*{name}.*")]
        return line(start, [*words, "-v", "-b", *quoted(filters)])

    def results(self, output: str) -> dict[str, Result]:
        listing, *faults = re.split(r"(?m)^={70}\n", output)
        found = {}
        _, *rest = re.split(r"(?m)^(\w+|[\w.]+(?= \(unittest)) \(([\w.]+)\)", listing)
        for method, owner, outcome in zip(rest[::3], rest[1::3], rest[2::3]):
            name, file = self.identify(method, owner)
            skipped = re.search(r"\.\.\. (?:skipped|expected failure)", outcome)
            found[name] = Result("skipped" if skipped else "passed", file)
        for fault in faults:
            if match := re.match(r"\w[\w ]*: ([\w.]+) \(([\w.]+)\)", fault):
                name, file = self.identify(match[1], match[2])
                found[name] = Result("failed", file, self.detail(fault))
        return found

    def identify(self, method: str, owner: str) -> tuple[str, str]:
        """The test's id, as pytest would give it, and its file."""
        if owner.startswith("unittest.loader."):  # a module that could not be imported
            dotted = method
        elif method.startswith(("setUp", "tearDown")) or owner.endswith(f".{method}"):
            dotted = owner  # from Python 3.11 the brackets hold the method too
        else:
            dotted = f"{owner}.{method}"
        parts = dotted.split(".")
        for count in range(len(parts), 0, -1):
            for top in (self.top, "", "tests", "test"):
                file = posixpath.normpath(posixpath.join(top, *parts[:count]) + ".py")
                if os.path.isfile(os.path.join(self.root, file)):
                    return "::".join([file, *parts[count:]]), file
        return "::".join(parts), ""

    def detail(self, fault: str) -> str:
        error = re.findall(r"(?m)^[\w.]*(?:Error|Exception)\b.*", fault)[-1:]
        frames = re.findall(r'File "(.+)", line (\d+).*\n +(.*)', fault)
        own = [frame for frame in frames if frame[0].startswith(self.root)]
        if not own:
            return brief("", "\n".join(error))
        path, number, code = own[-1]
        return brief(f"{path}:{number}", "\n".join([code, *error]))
