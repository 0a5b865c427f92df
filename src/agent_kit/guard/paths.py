"""Which paths are guarded, and why."""

from __future__ import annotations

import os
import stat

from agent_kit.clients.registry import SETTINGS_FILES
from agent_kit.project import ENTRY, LOCKS, POLICY, PRIVATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TypedDict

    class Scope(TypedDict):
        """What the policy guards, as paths and globs from the project's root."""

        protected: list[str]
        allowed: list[str]  # exceptions to `protected`
        locked: list[str]  # test files


KIT = (ENTRY, ".claude/hooks/agent_kit", ".claude/agent-starter.lock", LOCKS)
_SKILLS = (".claude/skills/unlock", ".claude/skills/step", ".claude/skills/change")
# The agent may propose a change to these, and the person is asked.
TEAM = (POLICY, *SETTINGS_FILES, ".claude/kit", *_SKILLS, ".claude/agents/reviewer.md")
CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store")
_NEVER = {*CACHES, ".git"}
_NOT_INPUTS = {*_NEVER, "node_modules", ".venv", "worktrees", os.path.basename(PRIVATE)}


class Guarded:
    """The guarded paths under one root. `scope` lists the protected, allowed and locked ones."""

    def __init__(self, root: str, scope: Scope) -> None:
        self.root, self.scope = root, scope
        self.ignores_case = os.path.exists(os.path.join(root, ".CLAUDE"))
        kinds = {"kit": (*KIT, PRIVATE), "team": TEAM, "protected": scope["protected"]}
        self.patterns = [(kind, text, self.split(text)) for kind in kinds for text in kinds[kind]]
        self.allowed = [self.split(text) for text in scope["allowed"]]
        self.locked = set(map(self.fold, scope["locked"]))

    def fold(self, text: str) -> str:
        return text.casefold() if self.ignores_case else text

    def split(self, pattern: str) -> list[str]:
        return _segments(self.fold(self.from_root(pattern)))

    def from_root(self, pattern: str) -> str:
        """An entry may be an absolute path, with either slash."""
        root, pattern = self.root.replace("\\", "/") + "/", pattern.replace("\\", "/")
        return (
            pattern[len(root) :] if self.fold(pattern[: len(root)]) == self.fold(root) else pattern
        )

    def rule(self, relative: str) -> tuple[str, str] | None:
        """How a path is guarded (kit, team, locked or protected), and by which entry."""
        parts = self.fold(relative).split("/")
        if any(part in CACHES for part in relative.split("/")):
            return None
        if "/".join(parts) in self.locked:
            return "locked", relative
        for kind, text, pattern in self.patterns:
            if _covers(pattern, parts):
                spared = kind == "protected" and any(_covers(each, parts) for each in self.allowed)
                return None if spared else (kind, text)
        return None

    def kind(self, relative: str) -> str:
        return (self.rule(relative) or ("", ""))[0]

    def relative(self, path: str) -> str | None:
        """An absolute path from the root. A guarded folder that is a link counts where it leads."""
        for top in self.tops():
            place = os.path.join(self.root, top)
            if top and not os.path.islink(place):
                continue
            start = os.path.join(os.path.realpath(place) if top else place, "")
            if self.fold(os.path.join(path, "")).startswith(self.fold(start)):
                name = f"{top}/{path[len(start) :]}".replace(os.sep, "/").strip("/")
                if not top or self.rule(name):
                    return name
        return None

    def tops(self) -> list[str]:
        """Where each protected entry starts, up to its first wildcard; last, the root."""
        starts = [stem(self.from_root(text)) for text in self.scope["protected"]]
        return [*filter(None, starts), ".claude", ""]

    def files(self, below: str = "") -> Iterator[tuple[str, os.stat_result]]:
        """The guarded files, links and folders that exist. No link is followed."""
        for start in (*KIT, *TEAM, *self.scope["locked"]):
            yield from self._walk(start, None, below)
        for text in self.scope["protected"]:
            yield from self._walk(stem(self.from_root(text)), self.split(text), below)

    def _walk(
        self, start: str, pattern: list[str] | None, below: str
    ) -> Iterator[tuple[str, os.stat_result]]:
        if below and not self.fold(start + "/").startswith(self.fold(below + "/")):
            if start and not self.fold(below).startswith(self.fold(start + "/")):
                return
            start = below
        sweeping = any(map(_is_glob, pattern or ()))
        skipped = _NOT_INPUTS if sweeping else _NEVER
        # Below a plain entry with no exceptions, everything is guarded.
        plain = pattern is None or not (sweeping or self.allowed)
        todo = [start]
        while todo:
            name = todo.pop()
            try:
                status = os.lstat(f"{self.root}/{name}")
                guarded = plain or self.rule(name)
                if guarded and name:
                    yield name, status
                if stat.S_ISDIR(status.st_mode) and (
                    guarded or _may_hold(pattern, self.split(name))
                ):
                    head = name + "/" if name else ""
                    todo += [
                        head + n for n in os.listdir(f"{self.root}/{name}") if n not in skipped
                    ]
            except OSError:
                continue


def _segments(pattern: str) -> list[str]:
    return [part for part in pattern.strip().replace("\\", "/").split("/") if part not in ("", ".")]


def _is_glob(segment: str) -> bool:
    return "*" in segment or "?" in segment or "[" in segment


def stem(pattern: str) -> str:
    """A pattern up to its first wildcard."""
    parts = _segments(pattern)
    wildcard = next((at for at, part in enumerate(parts) if _is_glob(part)), len(parts))
    return "/".join(parts[:wildcard])


def _fits(segment: str, name: str) -> bool:
    if segment == name or not _is_glob(segment):
        return segment == name
    from fnmatch import fnmatchcase

    return fnmatchcase(name, segment)


def covers(pattern: str, relative: str) -> bool:
    return _covers(_segments(pattern), relative.split("/"))


def _covers(pattern: list[str], parts: list[str]) -> bool:
    """Whether the pattern names the path or a folder above it."""
    for index, segment in enumerate(pattern):
        if segment == "**":
            return any(_covers(pattern[index + 1 :], parts[at:]) for at in range(index, len(parts)))
        if index == len(parts) or not _fits(segment, parts[index]):
            return False
    return True


def _may_hold(pattern: list[str] | None, folder: list[str]) -> bool:
    """Whether something below an unguarded folder could match."""
    for segment, name in zip(pattern or (), folder):
        if segment == "**":
            return True
        if not _fits(segment, name):
            return False
    return len(pattern or ()) > len(folder)
