"""Which paths are guarded, and why."""

from __future__ import annotations

import os
import stat

from agent_kit.clients.registry import SETTINGS_FILES
from agent_kit.files import is_desktop_file
from agent_kit.project import ENTRY, LOCKS, POLICY, PRIVATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Literal, TypedDict

    Kind = Literal["kit", "team", "locked", "protected"]

    class Scope(TypedDict):
        """What the policy guards, as paths and globs from the project's root."""

        protected: list[str]
        allowed: list[str]  # exceptions to `protected`
        locked: list[str]  # test files


RUNTIME = ".claude/hooks/agent_kit"
KIT = (ENTRY, RUNTIME, ".claude/agent-starter.lock", LOCKS)
_DECIDERS = (
    "skills/{}unlock",
    "skills/{}step",
    "skills/{}change",
    "skills/{}kit",
    "agents/{}reviewer.md",
)
_BY_EITHER_NAME = [
    f".claude/{path.format(prefix)}" for path in _DECIDERS for prefix in ("", "kit-")
]
# The agent may propose a change to these, and the person is asked.
TEAM = (POLICY, *SETTINGS_FILES, ".claude/kit", *_BY_EITHER_NAME)
CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store")
_NEVER_LISTED = {*CACHES, ".git"}
_SKIPPED_BY_GLOBS = {
    *_NEVER_LISTED,
    "node_modules",
    ".venv",
    "worktrees",
    os.path.basename(PRIVATE),
}


class Protection:
    """Why a path is guarded."""

    def __init__(self, kind: Kind, entry: str, segments: list[str]) -> None:
        self.kind: Kind = kind
        self.entry = entry  # the path or glob that covers it, as it was written
        self.segments = segments  # the same, ready to be matched


# These are plain paths without capitals, so they match on any disk as they are.
_FIXED_PROTECTIONS = [
    *(Protection("kit", entry, entry.split("/")) for entry in (*KIT, PRIVATE)),
    *(Protection("team", entry, entry.split("/")) for entry in TEAM),
]


class Guarded:
    """The guarded paths under one root."""

    def __init__(self, root: str, scope: Scope) -> None:
        self.root = root
        self.scope = scope
        self._ignores_case = os.path.exists(os.path.join(root, ".CLAUDE"))
        self._root_prefix = self.fold_case(root.replace("\\", "/") + "/")
        self._protections = list(_FIXED_PROTECTIONS)
        for entry in scope["protected"]:
            self._protections.append(Protection("protected", entry, self._split(entry)))
        stems = [self._as_on_disk(stem(self._from_root(entry))) for entry in scope["protected"]]
        self._input_starts = [start for start in stems if start]
        self._allowed = [self._split(entry) for entry in scope["allowed"]]
        self._locked = {self.fold_case(name) for name in scope["locked"]}

    def fold_case(self, text: str) -> str:
        """Return the text without capitals, if the disk ignores them, and with one form of é."""
        if not text.isascii():  # macOS writes an accent as a second character
            from unicodedata import normalize

            text = normalize("NFC", text)
        if self._ignores_case:
            return text.casefold()
        return text

    def rule(self, relative: str) -> Protection | None:
        """Return why a path is guarded, or None if it is not."""
        names = relative.split("/")
        if any(name in CACHES for name in names) or is_desktop_file(names[-1]):
            return None
        folded = self.fold_case(relative)
        parts = folded.split("/")
        if folded in self._locked:
            return Protection("locked", relative, parts)
        for protection in self._protections:
            if _segments_cover(protection.segments, parts):
                if protection.kind == "protected" and self._is_allowed(parts):
                    return None
                return protection
        return None

    def kind(self, relative: str) -> Kind | Literal[""]:
        """Return how a path is guarded. Empty if it is not."""
        protection = self.rule(relative)
        if protection:
            return protection.kind
        return ""

    def relative(self, path: str) -> str | None:
        """Return an absolute path as seen from the root, or None if it is outside.

        A guarded folder that is a link counts where it leads.
        """
        for top in filter(None, self.tops()):
            folder = os.path.join(self.root, top)
            if os.path.islink(folder):
                name = self._rebase(path, os.path.realpath(folder), top)
                if name is not None and self.rule(name):
                    return name
        return self._rebase(path, self.root, "")

    def leads_to_guarded(self, relative: str) -> bool:
        """Tell whether a protected entry or the kit starts at or below a path.

        A link there is followed.
        """
        return any(self._is_within(start, relative) for start in (*self._input_starts, ".claude"))

    def may_hold_guarded(self, relative: str) -> bool:
        """Tell whether something below an unguarded folder could be guarded."""
        parts = self.fold_case(relative).split("/")
        if any(self._is_within(name, relative) for name in self._locked):
            return True
        if parts[-1] in _SKIPPED_BY_GLOBS or not os.path.isdir(os.path.join(self.root, relative)):
            return False
        return any(_may_match_below(entry.segments, parts) for entry in self._protections)

    def tops(self) -> list[str]:
        """List where each protected entry starts, up to its first wildcard. The root is last."""
        return [*self._input_starts, ".claude", ""]

    def files(self, below: str = "") -> Iterator[tuple[str, os.stat_result]]:
        """Yield the guarded files, links and folders that exist. No link is followed."""
        for start in (*KIT, *TEAM, *self.scope["locked"]):
            yield from self._walk(start, [], below, has_exceptions=False)
        for entry in self.scope["protected"]:
            start = self._as_on_disk(stem(self._from_root(entry)))
            yield from self._walk(start, self._split(entry), below, bool(self._allowed))

    def _as_on_disk(self, name: str) -> str:
        """A folder that was copied from a Mac may have its accents in the other form."""
        if name.isascii():
            return name
        from unicodedata import normalize

        forms = (name, normalize("NFC", name), normalize("NFD", name))
        return next((form for form in forms if os.path.lexists(f"{self.root}/{form}")), name)

    def _walk(
        self, start: str, pattern: list[str], below: str, has_exceptions: bool
    ) -> Iterator[tuple[str, os.stat_result]]:
        if below and not self._is_within(start, below):
            if start and not self._is_within(below, start):
                return
            start = below
        has_glob = any(map(_is_glob, pattern))
        skipped = _SKIPPED_BY_GLOBS if has_glob else _NEVER_LISTED
        all_guarded = not has_glob and not has_exceptions
        pending = [start]
        while pending:
            name = pending.pop()
            try:
                status = os.lstat(f"{self.root}/{name}")
                is_guarded = all_guarded or self.rule(name)
                if is_guarded and name:
                    yield name, status
                if not stat.S_ISDIR(status.st_mode):
                    continue
                if is_guarded or _may_match_below(pattern, self._split(name)):
                    pending += self._children(name, skipped)
            except OSError:
                continue

    def _children(self, folder: str, skipped: set[str]) -> list[str]:
        prefix = f"{folder}/".lstrip("/")
        names = os.listdir(f"{self.root}/{folder}")
        return [prefix + name for name in names if not (name in skipped or is_desktop_file(name))]

    def _is_allowed(self, parts: list[str]) -> bool:
        return any(_segments_cover(pattern, parts) for pattern in self._allowed)

    def _is_within(self, name: str, folder: str) -> bool:
        return self.fold_case(f"{name}/").startswith(self.fold_case(f"{folder}/"))

    def _rebase(self, path: str, folder: str, folder_name: str) -> str | None:
        """Return a path with `folder_name` in place of `folder`, or None if it is outside."""
        prefix = os.path.join(folder, "")
        if not self.fold_case(os.path.join(path, "")).startswith(self.fold_case(prefix)):
            return None
        below = path.split(os.sep)[prefix.count(os.sep) :]  # folding may change a name's length
        return "/".join([folder_name, *below]).replace(os.sep, "/").strip("/")

    def _split(self, entry: str) -> list[str]:
        return _segments(self.fold_case(self._from_root(entry)))

    def _from_root(self, entry: str) -> str:
        """Make an entry relative. It may be an absolute path, with either slash."""
        entry = entry.replace("\\", "/")
        if self.fold_case(entry).startswith(self._root_prefix):
            return entry.split("/", self._root_prefix.count("/"))[-1]
        return entry


def stem(pattern: str) -> str:
    """Return a pattern up to its first wildcard."""
    plain_segments = []
    for segment in _segments(pattern):
        if _is_glob(segment):
            break
        plain_segments.append(segment)
    return "/".join(plain_segments)


def covers(pattern: str, relative: str) -> bool:
    """Tell whether a pattern names the path or a folder above it."""
    return _segments_cover(_segments(pattern), relative.split("/"))


def _segments(pattern: str) -> list[str]:
    parts = pattern.strip().replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".")]


def _is_glob(segment: str) -> bool:
    return "*" in segment or "?" in segment or "[" in segment


def _segment_matches(segment: str, name: str) -> bool:
    if segment == name:
        return True
    if not _is_glob(segment):
        return False
    from fnmatch import fnmatchcase

    return fnmatchcase(name, segment)


def _segments_cover(pattern: list[str], parts: list[str]) -> bool:
    for index, segment in enumerate(pattern):
        if segment == "**":
            rest = pattern[index + 1 :]
            return any(_segments_cover(rest, parts[start:]) for start in range(index, len(parts)))
        if index == len(parts) or not _segment_matches(segment, parts[index]):
            return False
    return True


def _may_match_below(pattern: list[str], folder: list[str]) -> bool:
    """Tell whether something below an unguarded folder could match."""
    for segment, name in zip(pattern, folder):
        if segment == "**":
            return True
        if not _segment_matches(segment, name):
            return False
    return len(pattern) > len(folder)
