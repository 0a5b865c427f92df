"""A project's files, listed once, and which of its folders hold its own code."""

import json
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from pathlib import Path

from agent_starter import git, json_text

ROOT = "."

_MAX_CHARACTERS = 1_000_000
# Git would ignore these; where there is no git, they are not even entered.
_INSTALLED = {"node_modules", "venv", "site-packages", "target", "deps", "_build", "__pycache__"}
_NOT_OWN_CODE = re.compile(
    r"""(?ix) (?:^|/) (?:
        [._][^/]* | node_modules | bower_components | site-packages | venv | deps | dist
        | vendor(?:ed|s)? | (?:third|3rd)[-_]?party | externals? | extern | Pods
        | (?:[^/]*[-_.])? (?:examples? | samples? | demos? | fixtures? | playgrounds?)
        | (?:example|sample|demo)s?[-_][^/]* | docs? | documentation | tutorials? | sandbox
        | test[-_]?(?:data|cases|projects?|apps?) | templates? | [^/]*\{\{[^/]*
        | bench(?:es|marks?)? | fuzz
    ) (?:/|$)"""
)
_TEST_FOLDER = re.compile(
    r"(?i)(?:^|/)(?:tests?|specs?|testing|e2e|(?:[^/]*[-_])?(?:e2e|integration|smoke)[-_]?tests?"
    r"|tests?[-_](?:e2e|integration)|integration)(?:/|$)"
)


class Tree:
    """Every path here is from the project's root, with forward slashes."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @cached_property
    def names_by_folder(self) -> dict[str, list[str]]:
        """List the files, without those that git ignores and those of other repositories."""
        listing = None
        if self.root.is_dir():
            listing = git.ask(self.root, "ls-files", "-z", "-co", "--exclude-standard")
        if not listing:
            return self._walk()
        names: dict[str, list[str]] = defaultdict(list)
        for path in listing.split("\0"):
            folder, _, name = path.rpartition("/")
            names[folder or ROOT].append(name)
        return dict(names)

    def _walk(self) -> dict[str, list[str]]:
        submodules = re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", self.read(ROOT, ".gitmodules"))
        names = {}
        for path, children, files in os.walk(self.root):
            folder = Path(path).relative_to(self.root).as_posix()
            is_repository = folder in submodules or ".git" in children or ".git" in files
            if is_repository and folder != ROOT:
                children.clear()
                continue
            children[:] = [name for name in children if name[0] != "." and name not in _INSTALLED]
            names[folder] = files
        return names

    def folders_with(self, *names: str) -> list[str]:
        """Return the folders that hold a file of one of these names, outermost first."""
        wanted = set(names)
        folders = []
        for folder, files in self.names_by_folder.items():
            if not wanted.isdisjoint(files) and folder.isprintable():
                folders.append(folder)
        return sorted(folders, key=outermost_first)

    def files_matching(self, pattern: str) -> list[str]:
        """Return the paths whose end matches, which may be from any slash on."""
        expression = re.compile(rf"/(?:{pattern})$", re.MULTILINE)
        paths = []
        for folder, names in self.names_by_folder.items():
            prefix = f"/{folder}/"
            # One search rules out most folders.
            if expression.search(prefix + f"\n{prefix}".join(names)):
                paths += [join(folder, name) for name in names if expression.search(prefix + name)]
        return sorted(paths)

    def exists(self, folder: str, name: str) -> bool:
        return os.path.exists(self.root / folder / name)

    def read(self, folder: str, *names: str) -> str:
        """Return the text of these files together. One that cannot be read is empty."""
        return "\n".join(_read(self.root / folder / name) for name in names)

    def read_json(self, folder: str, name: str) -> json_text.Object:
        try:
            return dict(json.loads(self.read(folder, name)))
        except (ValueError, TypeError, RecursionError):
            return {}


def _read(path: Path) -> str:
    try:
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(_MAX_CHARACTERS)
    except (OSError, ValueError):
        pass
    return ""


@cache
def is_own_code(folder: str) -> bool:
    """Tell whether a folder is outside examples, docs, fixtures and vendored code."""
    return folder == ROOT or not _NOT_OWN_CODE.search(folder)


def is_project(folder: str) -> bool:
    """Tell whether a manifest here marks a project. Among tests, it marks something they use."""
    return is_own_code(folder) and not _TEST_FOLDER.search(folder)


def join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def folder_of(path: str) -> str:
    return path.rpartition("/")[0] or ROOT


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def is_within(path: str, folder: str) -> bool:
    return folder in (ROOT, path) or path.startswith(f"{folder}/")


def parents(path: str) -> Iterator[str]:
    """Yield the folders above a path, nearest first."""
    while path != ROOT:
        path = folder_of(path)
        yield path


def nearest_above(path: str, folders: Collection[str]) -> str | None:
    for parent in parents(path):
        if parent in folders:
            return parent
    return None


def outermost_first(folder: str) -> tuple[bool, list[str]]:
    return folder != ROOT, folder.split("/")


def group_by_owner(files: list[str], folders: list[str]) -> dict[str, list[str]]:
    """Give each file to the nearest of the folders above it."""
    owned: dict[str, list[str]] = {folder: [] for folder in folders}
    for file in files:
        if owner := nearest_above(file, owned):
            owned[owner].append(file)
    return owned
