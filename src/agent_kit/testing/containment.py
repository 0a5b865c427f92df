"""Fill a scratch copy so that nothing which runs in it is led back to the person's files."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys

from agent_kit.errors import KitError
from agent_kit.project import Project, is_within

MAX_BYTES = 2_000_000_000  # for what one copy needs beyond what git checks out
INSTALL_FOLDERS = (".venv", "venv", "node_modules")
_HOME_SPELLINGS = ("~", "$HOME", "${HOME}")
_PATH_START = r"(?<![\w.~-])"
_PATH_END = r"(?![\w.-])"
_ANY_PATH = r"/[^\s'\"`:;,=&|<>()]+"


class Places:
    """Where each of the person's folders is in a copy whose project is at `root`."""

    def __init__(self, project: Project, root: str) -> None:
        self.top = root
        self._copies = {root: root}
        for original in project.roots():
            self.note(original, root)
        if project.prefix != "." and root.endswith(os.sep + project.prefix):
            self.top = root.removesuffix(os.sep + project.prefix)  # the whole repository is there
            self.note(project.top(), self.top)

    def note(self, original: str, copy: str) -> None:
        self._copies[original] = copy

    def in_copy(self, path: str) -> str:
        """Return the place of a path in the copy. Empty if it has none."""
        for original in self._innermost_first():
            if is_within(path, original):
                return self._copies[original] + path[len(original) :]
        return ""

    def redirect(self, text: str) -> str:
        """Return a command or a setting with each path into the project turned to the copy."""
        home = os.path.realpath(os.path.expanduser("~"))
        spellings = {}
        for original in self._innermost_first():
            spellings[original] = self._copies[original]
            if original != home and is_within(original, home):
                for spelling in _HOME_SPELLINGS:
                    spellings[spelling + original[len(home) :]] = self._copies[original]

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

    def _innermost_first(self) -> list[str]:
        return sorted(self._copies, key=len, reverse=True)


class Filling:
    """Files on their way into a copy. None is copied until `finish`, when all are known to fit."""

    def __init__(self, project: Project, root: str, max_bytes: int = 0) -> None:
        self.project = project
        self.root = root
        self.places = Places(project, root)
        self.max_bytes = max_bytes or MAX_BYTES
        self._sources: dict[str, str] = {}  # by destination
        self._bytes = 0

    def turn_links_inward(self) -> None:
        """Replace each link that leads out of the copy. This comes before anything is added."""
        targets = {}
        for path in self._links():
            if not is_within(os.path.realpath(path), self.places.top):
                folder = os.path.relpath(os.path.dirname(path), self.root)
                original_folder = os.path.normpath(self.project.path(folder))
                targets[path] = os.path.realpath(os.path.join(original_folder, os.readlink(path)))
        for path in targets:
            os.remove(path)
        for path, target in targets.items():
            self._add_link(target, path)

    def _links(self) -> list[str]:
        links = []
        folders = [self.places.top]
        while folders:
            for entry in list(os.scandir(folders.pop())):
                if entry.name == ".git" or is_installed(entry.path):
                    continue
                if entry.is_symlink():
                    links.append(entry.path)
                elif entry.is_dir():
                    folders.append(entry.path)
        return links

    def has(self, path: str) -> bool:
        return path in self._sources or os.path.lexists(path)

    def add(self, original: str, destination: str) -> None:
        """Add what the copy lacks of a file, a folder, or whatever a link leads to."""
        folder = os.path.realpath(os.path.dirname(destination))
        destination = os.path.join(folder, os.path.basename(destination))
        if not is_within(folder, self.places.top) or is_within(original, self.places.top):
            return
        if os.path.isdir(original) and not os.path.islink(original):
            self._add_folder(original, destination)
        elif not self.has(destination):
            os.makedirs(folder, exist_ok=True)
            if os.path.islink(original):
                self._add_link(os.path.realpath(original), destination)
            elif os.path.isfile(original):
                self._add_file(original, destination)

    def replace(self, original: str, destination: str) -> None:
        """Add a file in place of any that the copy has. If it is gone, the copy's goes too."""
        is_inside = is_within(os.path.realpath(os.path.dirname(destination)), self.places.top)
        if is_inside and os.path.isfile(destination):
            os.remove(destination)
        self.add(original, destination)

    def _add_folder(self, original: str, destination: str) -> None:
        if not self.has(destination):
            os.makedirs(destination)
        if os.path.isdir(destination):
            for name in os.listdir(original):
                if name != ".git":  # it may point to a real repository
                    self.add(os.path.join(original, name), os.path.join(destination, name))

    def _add_link(self, target: str, path: str) -> None:
        if place := self.places.in_copy(target):
            if not self.has(place):
                self.add(target, place)
            if not self.has(path):
                link(place, path)
        elif target == os.devnull or is_installed(target):
            link(target, path)
        elif os.path.exists(target):
            self.places.note(target, path)
            self.add(target, path)

    def _add_file(self, original: str, destination: str) -> None:
        self._sources[destination] = original
        self._bytes += os.path.getsize(original)
        if self._bytes > self.max_bytes:
            largest = max(self._sources.values(), key=os.path.getsize)
            raise KitError(
                f"Could not tell: a scratch copy would need over {self.max_bytes // 10**6:,} MB of "
                f"files that are not committed, such as {largest}. Ask the person to move what the "
                "tests do not need out of the project, or to type /step override REASON."
            )

    def finish(self) -> None:
        for destination, original in self._sources.items():
            shutil.copy2(original, destination)


def is_installed(path: str) -> bool:
    """Tell whether a path is a folder of installed dependencies, which every copy shares."""
    if os.path.basename(path) in INSTALL_FOLDERS:
        return True
    return any(os.path.exists(os.path.join(path, name)) for name in ("pyvenv.cfg", "conda-meta"))


def link(target: str, link_path: str) -> None:
    """Make a symlink. Few Windows users may, so there a folder gets a junction, a file a copy."""
    try:
        os.symlink(target, link_path, os.path.isdir(target))
    except OSError:
        if not os.path.isdir(target):
            shutil.copy(target, link_path)
        elif sys.platform == "win32":
            paths = f'"{os.path.normpath(link_path)}" "{os.path.normpath(target)}"'
            subprocess.run(f"mklink /J {paths}", shell=True, capture_output=True, check=True)
        else:
            raise
