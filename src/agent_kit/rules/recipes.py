"""Read a Makefile or a justfile far enough to tell which commands a target runs."""

from __future__ import annotations

from agent_kit.shell import UNKNOWN

MAX_NESTING = 3  # of variables
MAX_RECIPE = 50_000  # characters


class RecipeFile:
    def __init__(self, text: str) -> None:
        self._variables = {"MAKE": "make"}
        self._prerequisites: dict[str, list[str]] = {}
        self._lines: dict[str, list[str]] = {}
        targets: list[str] = []
        for line in text.replace("\\\n", " ").split("\n"):
            if line.startswith(("\t", " ")):
                for target in targets:
                    self._lines[target].append(line.strip().lstrip("@-+"))
            elif line and not line.startswith(("#", "if", "else", "endif")):
                targets = self._read_heading(line.partition("#")[0])

    def _read_heading(self, line: str) -> list[str]:
        """Take in a line that is not indented, and return the targets whose recipe it starts."""
        name, equals, value = line.partition("=")
        name = name.removeprefix("export ").rstrip(" \t:?+")
        if equals and name.isidentifier():
            self._variables[name] = value.strip().strip('"')
            return []
        names, colon, rest = line.partition(":")
        if not colon or names.startswith("."):
            return []
        prerequisites, _, first_command = rest.partition(";")
        targets = names.lstrip("@").split()
        for target in targets:
            self._prerequisites.setdefault(target, []).extend(prerequisites.split())
            self._lines.setdefault(target, []).append(first_command.strip().lstrip("@-+"))
        return targets

    def with_prerequisites(self, targets: list[str]) -> list[str]:
        """Return the targets, or else the first in the file, with all that they depend on."""
        needed = list(targets) or list(self._lines)[:1]
        for target in needed:  # the list grows as it is walked
            for prerequisite in self._prerequisites.get(target, []):
                if prerequisite in self._lines and prerequisite not in needed:
                    needed.append(prerequisite)
        return needed

    def shell_text(self, target: str) -> str:
        text = "\n".join(self._lines.get(target, []))
        for _ in range(MAX_NESTING):
            if "$" not in text and "{{" not in text:
                return text
            for name, value in self._variables.items():
                for reference in (f"$({name})", f"${{{name}}}", f"{{{{{name}}}}}"):
                    text = text.replace(reference, value[:500])[:MAX_RECIPE]
        pieces = [piece.replace("$(", f"$({UNKNOWN}") for piece in text.split("$$")]
        return "$".join(pieces)
