"""Where the person's folders are in a copy, and paths in text turned to lead there."""

from __future__ import annotations

import os
import re

from agent_kit.project import Project, is_within

_HOME_SPELLINGS = ("~", "$HOME", "${HOME}")
_PATH_START = r"(?:(?<![\w.~-])|(?<=\s-[A-Za-z]))"  # the second is an option such as -I
_PATH_END = r"(?![\w.-])"
_ANY_PATH = r"/[^\s'\"`:;,=&|<>()]+"


class Places:
    """Where each of the person's folders is in a copy whose project is at `root`."""

    def __init__(self, project: Project, root: str) -> None:
        self.root = root
        self.top = root.removesuffix(os.sep + project.prefix)
        self.shared: list[str] = []  # real folders of dependencies, which the copy uses too
        self._copies = {self.top: self.top}
        for original in project.roots():
            self.note(original.removesuffix(os.sep + project.prefix), self.top)

    def note(self, original: str, copy: str) -> None:
        self._copies[original] = copy

    def pairs(self) -> dict[str, str]:
        """Return the copy of each folder, innermost folder first."""
        originals = sorted(self._copies, key=len, reverse=True)
        return {original: self._copies[original] for original in originals}

    def in_copy(self, path: str) -> str:
        """Return the place of a path in the copy. Empty if it has none."""
        for original, copy in self.pairs().items():
            if is_within(path, original):
                return copy + path[len(original) :]
        return ""

    def redirect(self, text: str) -> str:
        """Return a command or a setting with each path into the project turned to the copy."""
        spellings = self._spellings()

        def replace(match: re.Match[str]) -> str:
            path = match[0]
            if path in spellings:
                return spellings[path]
            # It may reach the project through a link. The slashes of a URL stay as they are.
            slashes = path[: len(path) - len(path.lstrip("/")) - 1]
            if place := self.in_copy(os.path.realpath(path[len(slashes) :])):
                return slashes + place
            return path

        known = "|".join(map(re.escape, spellings))
        pattern = rf"{_PATH_START}(?:(?:{known}){_PATH_END}|(?!/+(?:{known})){_ANY_PATH})"
        return re.sub(pattern, replace, text)

    def redirect_content(self, content: bytes) -> bytes:
        """Return a text file with the paths that plainly name the project turned to the copy."""
        names = [os.fsencode(os.path.basename(original)) for original in self._copies]
        if b"\0" in content or not any(name in content for name in names):
            return content
        spellings = self._spellings()

        def replace(match: re.Match[str]) -> str:
            folder, next_name = match.groups("")
            # In a project at /app, "/app/login" is more likely a route than a path.
            is_at_top = os.path.dirname(folder) == os.sep
            if is_at_top and not (next_name and os.path.lexists(folder + next_name)):
                return match[0]
            return spellings[folder] + next_name

        known = "|".join(map(re.escape, spellings))
        pattern = rf"{_PATH_START}({known}){_PATH_END}(/[\w.-]+)?"
        return os.fsencode(re.sub(pattern, replace, os.fsdecode(content)))

    def _spellings(self) -> dict[str, str]:
        home = os.path.realpath(os.path.expanduser("~"))
        spellings = {}
        for original, copy in self.pairs().items():
            spellings[original] = copy
            if original != home and is_within(original, home):
                for spelling in _HOME_SPELLINGS:
                    spellings[spelling + original[len(home) :]] = copy
        return spellings
