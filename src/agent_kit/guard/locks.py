"""Locked tests: their hashes, in a file that is committed so that CI can check them too."""

from __future__ import annotations

import json
import os

from agent_kit import last_good
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_project_file
from agent_kit.project import LOCKS, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Damage = Literal["changed", "missing"]

FORMAT = 1


def read(project: Project) -> tuple[dict[str, str], str]:
    """Return each locked path with its hash, and the file's fault if it has one."""
    content, error = last_good.load(project, LOCKS, _validate)
    return content.get("files", {}), error


def require(project: Project) -> dict[str, str]:
    """Return each locked path with its hash. Raise KitError if the file cannot be used."""
    files, error = read(project)
    if error:
        raise KitError(error)
    return files


def _validate(content: dict[str, object]) -> None:
    if not content:
        return
    if content.get("format") != FORMAT:
        raise ValueError("its format is not known to this kit; run agent-starter update")
    files = content.get("files")
    if not isinstance(files, dict) or any(map(_is_unsafe_name, files)):
        raise ValueError('"files" must map paths in the project to their hashes')


def _is_unsafe_name(path: str) -> bool:
    return os.path.isabs(path) or ".." in path.split("/")


def write(project: Project, files: dict[str, str]) -> None:
    content = {"format": FORMAT, "files": dict(sorted(files.items()))}
    os.makedirs(project.path(".claude"), exist_ok=True)
    data = json.dumps(content, indent=2).encode() + b"\n"
    write_project_file(project.path(LOCKS), data, 0o666)


def fingerprint(project: Project, relative: str) -> str:
    """Return a file's hash, which is the same in a CRLF checkout. Empty if the file is gone."""
    import hashlib

    data = read_bytes(project.path(relative))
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


def lifted_since(project: Project, base: str) -> list[str]:
    """List the files that were locked at a commit, and are now unlocked or locked afresh."""
    from agent_kit import git

    try:
        content = json.loads(git.ask(project.root, "show", f"{base}:./{LOCKS}") or "{}")
    except ValueError:
        return []
    current = require(project)
    earlier = content.get("files", {})
    return [path for path in earlier if current.get(path) != earlier[path]]
