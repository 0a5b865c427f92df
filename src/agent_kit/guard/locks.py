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
    from typing import Any

FORMAT = 1


def read(project: Project) -> tuple[dict[str, str], str]:
    """Each locked path with its hash, and the file's fault if it has one."""
    record, error = last_good.load(project, LOCKS, _check)
    return record.get("files", {}), error


def require(project: Project) -> dict[str, str]:
    files, error = read(project)
    if error:
        raise KitError(error)
    return files


def _check(record: dict[str, Any]) -> None:
    if record and record.get("format") != FORMAT:
        raise ValueError("its format is not known to this kit; run agent-starter update")
    files = record.get("files") if record else {}
    if not isinstance(files, dict) or any(os.path.isabs(p) or ".." in p.split("/") for p in files):
        raise ValueError('"files" must map paths in the project to their hashes')


def write(project: Project, files: dict[str, str]) -> None:
    record = {"format": FORMAT, "files": dict(sorted(files.items()))}
    os.makedirs(project.path(".claude"), exist_ok=True)
    data = json.dumps(record, indent=2).encode() + b"\n"
    write_project_file(project.path(LOCKS), data, 0o666)


def fingerprint(project: Project, relative: str) -> str:
    """The same in a CRLF checkout. Empty if the file is gone."""
    import hashlib

    data = read_bytes(project.path(relative))
    return "" if data is None else hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def broken(project: Project, files: dict[str, str]) -> dict[str, str]:
    """The locked files that are not as they were locked, and how."""
    now = {path: fingerprint(project, path) for path in files}
    return {
        path: "changed" if now[path] else "missing" for path in files if now[path] != files[path]
    }


def moved(project: Project, base: str) -> list[str]:
    """Files that were locked at a commit, and are now unlocked or locked with other content."""
    from agent_kit import git

    try:
        earlier = json.loads(git.ask(project.root, "show", f"{base}:./{LOCKS}") or "{}")
    except ValueError:
        return []
    now = require(project)
    return [path for path, digest in earlier.get("files", {}).items() if now.get(path) != digest]
