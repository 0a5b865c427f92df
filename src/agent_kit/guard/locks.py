"""Locked tests: their hashes, in a file that is committed so that CI can check them too."""

from __future__ import annotations

import json
import os
import time

from agent_kit import last_good
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_project_file
from agent_kit.project import LOCKS, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypedDict

    from agent_kit.last_good import JsonObject

    Damage = Literal["changed", "missing"]

    class _Lifted(TypedDict):
        id: str
        was: str  # the hash of the lock
        by: str  # the command that the person gave
        at: str

    class Lift(_Lifted, total=False):
        """The record that a person lifted a lock."""

        relocked: str  # the hash of the path's next lock


FORMAT = 1
_LIFT_FIELDS = ("id", "was", "by", "at")


class LocksFile:
    """Each locked path with its hash, and the records of the locks that people have lifted."""

    def __init__(self, content: JsonObject) -> None:
        self.files: dict[str, str] = content.get("files", {})
        self.lifts: dict[str, list[Lift]] = content.get("lifts", {})

    def lock(self, path: str, digest: str) -> None:
        if path not in self.files and self.lifts.get(path):
            self.lifts[path][-1].setdefault("relocked", digest)
        self.files[path] = digest

    def record_lift(self, path: str, digest: str, by: str) -> None:
        at = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())
        lift: Lift = {"id": os.urandom(4).hex(), "was": digest, "by": by, "at": at}
        self.lifts.setdefault(path, []).append(lift)


def read(project: Project) -> tuple[dict[str, str], str]:
    """Return each locked path with its hash, and the file's fault if it has one."""
    content, error = last_good.load(project, LOCKS, _validate)
    return content.get("files", {}), error


def require(project: Project) -> dict[str, str]:
    """Return each locked path with its hash. Raise KitError if the file cannot be used."""
    return load(project).files


def load(project: Project) -> LocksFile:
    """Return the locks with their records. Raise KitError if the file cannot be used."""
    content, error = last_good.load(project, LOCKS, _validate)
    if error:
        raise KitError(error)
    return LocksFile(content)


def parse(data: bytes | None) -> LocksFile:
    """Read some version of the file. Raise ValueError if it cannot be used."""
    content = last_good.parse(data)
    _validate(content)
    return LocksFile(content)


def _validate(content: dict[str, object]) -> None:
    if not content:
        return
    if content.get("format") != FORMAT:
        raise ValueError("its format is not known to this kit; run agent-starter update")
    files = content.get("files")
    if not isinstance(files, dict) or any(map(_is_unsafe_name, files)) or not _holds_text(files):
        raise ValueError('"files" must map paths in the project to their hashes')
    lifts = content.get("lifts", {})
    if not isinstance(lifts, dict) or not all(map(_are_lifts, lifts.values())):
        raise ValueError(
            f'"lifts" must map paths to lists of records with {", ".join(_LIFT_FIELDS)}'
        )


def _are_lifts(value: object) -> bool:
    return isinstance(value, list) and all(
        isinstance(lift, dict) and lift.keys() >= set(_LIFT_FIELDS) and _holds_text(lift)
        for lift in value
    )


def _holds_text(members: JsonObject) -> bool:
    return all(isinstance(value, str) for value in members.values())


def _is_unsafe_name(path: str) -> bool:
    return os.path.isabs(path) or ".." in path.split("/")


def write(project: Project, locks: LocksFile) -> None:
    # Every path has its own line under "lifts", so that git can merge the records of two branches.
    lifts = {path: locks.lifts.get(path, []) for path in sorted({*locks.files, *locks.lifts})}
    content = {"format": FORMAT, "files": dict(sorted(locks.files.items())), "lifts": lifts}
    os.makedirs(project.path(".claude"), exist_ok=True)
    data = json.dumps(content, indent=2).encode() + b"\n"
    write_project_file(project.path(LOCKS), data, 0o666)


def fingerprint(project: Project, relative: str) -> str:
    """Return a file's hash, which is the same in a CRLF checkout. Empty if the file is gone."""
    return fingerprint_of(read_bytes(project.path(relative)))


def fingerprint_of(data: bytes | None) -> str:
    import hashlib

    if data is None:
        return ""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def broken(project: Project, files: dict[str, str]) -> dict[str, Damage]:
    """Return the locked files that are not as they were locked, and what became of each."""
    damage: dict[str, Damage] = {}
    for path, locked_hash in files.items():
        current_hash = fingerprint(project, path)
        if current_hash == locked_hash:
            continue
        if current_hash:
            damage[path] = "changed"
        else:
            damage[path] = "missing"
    return damage
