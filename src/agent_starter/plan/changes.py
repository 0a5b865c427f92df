"""A plan: everything a command would do to a target, worked out before anything is written."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar


@dataclass
class Change:
    # As `before`: a file of the runtime's own state, which may be large and is removed unread.
    UNREAD: ClassVar[bytes] = b"\0unread"

    path: str
    action: str
    reason: str = ""
    before: bytes | None = None  # None: there is no file
    after: bytes | None = None
    executable: bool = False
    listed: bool = True  # False for the installer's own bookkeeping

    @property
    def writes(self) -> bool:
        return self.before != self.after


@dataclass
class Plan:
    target: Path
    changes: list[Change] = field(default_factory=list)  # in the order they are made
    problems: list[str] = field(default_factory=list)  # each needs a person
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)  # for the report
    keep_folders: set[str] = field(default_factory=set)  # even if a removal empties them

    @property
    def writes(self) -> bool:
        return any(change.writes for change in self.changes)

    def read(self, path: str) -> bytes | None:
        """The file as it is now. Anything behind an obstacle counts as absent."""
        file = self.target / path
        return file.read_bytes() if not self.obstacle(path) and file.exists() else None

    def result(self, path: str) -> bytes | None:
        """The file as the plan leaves it."""
        planned = (change for change in self.changes if change.path == path and change.writes)
        change = next(planned, None)
        return change.after if change else self.read(path)

    def obstacle(self, path: str) -> str:
        """Why the path cannot be treated as a plain file in the target, if it cannot."""
        parts = path.split("/")
        for depth in range(1, len(parts)):
            # Plain strings: this runs several times for every file, and pathlib is slow.
            name = "/".join(parts[:depth])
            folder = f"{self.target}/{name}"
            if os.path.islink(folder):
                if not os.path.exists(folder):
                    return f"{name} is a link that leads nowhere"
                if not Path(folder).resolve().is_relative_to(self.target):
                    return f"{name} is a link that leads outside this folder"
            if not os.path.isdir(folder):
                return (
                    f"{name} is a file, where the kit needs a folder"
                    if os.path.exists(folder)
                    else ""
                )
            if not os.access(folder, os.X_OK):
                return f"{name} cannot be opened"
        file = self.target / path
        if file.is_symlink():
            return "it is a link"
        if file.exists() and not (file.is_file() and os.access(file, os.R_OK)):
            return "it is not a readable file"
        return ""

    def absolute(self, path: str) -> Path:
        """Normalised, so that a path up into git's folder works before the target exists."""
        return Path(os.path.normpath(self.target / path))

    def relative(self, path: str | Path) -> str:
        """A path as plans and reports name it: from the target, with forward slashes."""
        return Path(os.path.relpath(path, self.target)).as_posix()

    def leave(self, path: str, action: str, reason: str = "") -> None:
        self.changes.append(Change(path, action, reason))

    def already_gone(self, path: str) -> None:
        """So that a rerun still clears a folder that an interrupted run left empty."""
        self.changes.append(Change(path, "removed", listed=False))

    def write(
        self, path: str, action: str, data: bytes | None, reason: str = "", **more: bool
    ) -> None:
        """Plan for the file to hold `data`, or to be removed if that is None."""
        before = self.read(path)
        if before == data:
            action, reason = "unchanged", ""
        elif before is None:
            action = "created"
        self.changes.append(Change(path, action, reason, before, data, **more))
