"""A plan: the changes that a command would make, and the target as they would leave it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal, TypedDict

from agent_starter import json_text, layout
from agent_starter.lock import CheckSetting, SuiteSetting

Action = Literal[
    "created",
    "extended",
    "updated",
    "merged",
    "unchanged",
    "kept",
    "skipped",
    "conflict",
    "removed",
]

# What a command adds to its report, under these keys in the JSON form.
Facts = TypedDict(
    "Facts",
    {
        "guard": Literal["on", "off"],
        # init and uninstall, for a repository of init's making
        "repository": Literal["created", "removed", "kept"],
        # init and plugin
        "version": str,
        "project": str,
        "stack": str,
        "protected": list[str],
        "test_command": str,
        "suites": list[SuiteSetting],
        "checks": list[CheckSetting],
        "next": list[str],
        # update
        "from": str,
        "to": str,
        "pending": bool,
    },
    total=False,
)


@dataclass
class Change:
    # As `before`: a file of the runtime's own state, which may be large and is removed unread.
    UNREAD: ClassVar[bytes] = b"\0unread"

    path: str
    action: Action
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
    facts: Facts = field(default_factory=lambda: Facts())
    healed: list[str] = field(default_factory=list)  # the files that lose their conflict markers
    keep_folders: set[str] = field(default_factory=set)  # even if a removal empties them
    clears_bytecode: bool = False  # of the runtime's modules that are gone
    clears_cache: bool = False  # all that the runtime has compiled and remembered

    @property
    def writes(self) -> bool:
        if self.facts.get("repository") in ("created", "removed"):
            return True
        return any(change.writes for change in self.changes)

    @property
    def has_conflict(self) -> bool:
        return any(change.action == "conflict" for change in self.changes)

    def read(self, path: str) -> bytes | None:
        """Return the file as it is now. Anything behind an obstacle counts as absent."""
        file = self.target / path
        if self.obstacle(path) or not file.exists():
            return None
        return file.read_bytes()

    def result(self, path: str) -> bytes | None:
        """Return the file as the plan leaves it."""
        for change in self.changes:
            if change.path == path and change.writes:
                return change.after
        return self.read(path)

    def result_json(self, path: str) -> json_text.Object:
        """Return a JSON file as the plan leaves it; empty if it is absent or broken."""
        try:
            return json_text.parse(self.result(path) or b"")
        except ValueError:
            return {}

    def obstacle(self, path: str) -> str:
        """Return why the path cannot be treated as a plain file in the target, if it cannot."""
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
                if os.path.exists(folder):
                    return f"{name} is a file, where the kit needs a folder"
                return ""
            if not os.access(folder, os.X_OK):
                return f"{name} cannot be opened"
        file = self.target / path
        if file.is_symlink():
            return "it is a link"
        if file.exists() and not (file.is_file() and os.access(file, os.R_OK)):
            return "it is not a readable file"
        return ""

    def absolute(self, path: str) -> Path:
        """Return a normalised path, so that one up into git's folder works with no target yet."""
        return Path(os.path.normpath(self.target / path))

    def relative(self, path: str | Path) -> str:
        """Return a path as plans and reports name it: from the target, with forward slashes."""
        return layout.path_from(self.target, path)

    def leave(self, path: str, action: Action, reason: str = "") -> None:
        """Report a file that stays as it is."""
        self.changes.append(Change(path, action, reason))

    def already_gone(self, path: str) -> None:
        """Note an absent file, so that a rerun clears a folder that a killed run left empty."""
        self.changes.append(Change(path, "removed", listed=False))

    def write(
        self,
        path: str,
        action: Action,
        data: bytes | None,
        reason: str = "",
        *,
        executable: bool = False,
        listed: bool = True,
    ) -> None:
        """Plan for the file to hold `data`, or to be removed if that is None."""
        before = self.read(path)
        if before == data:
            action = "unchanged"
            reason = ""
        elif before is None:
            action = "created"
        self.changes.append(Change(path, action, reason, before, data, executable, listed))
