"""The git repository that init gives a fresh folder, and that uninstall takes back if unused."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from agent_starter import git

FOLDER = ".git"
EXCLUDE = f"{FOLDER}/info/exclude"
# The hash of each file that git init wrote. Only a repository that init made has one.
RECORD = f"{FOLDER}/agent-starter-init.json"

_DEFAULT_BRANCH = "main"
_INDEX = f"{FOLDER}/index"
_INDEX_COUNT = slice(8, 12)  # where its header says how many files are staged
_CONTENTS = {
    "refs": "commits, branches or stashes",
    "packed-refs": "commits, branches or stashes",
    "index": "staged files",
    "objects": "stored versions of files",
    "config": "a remote or a changed setting",
    "hooks": "a hook of yours",
    "agent-starter": "earlier copies of files, or another folder's records",
}


def create(target: Path) -> bool:
    """Run git init, and tell whether it worked. A failure leaves nothing behind."""
    try:
        (target / FOLDER).mkdir()  # so that a failure can only remove a folder made here
    except OSError:
        return False
    is_created = False
    try:
        if _initialise(target):
            hashes = {path: _hash(_read(target / path)) for path in _list_files(target)}
            (target / RECORD).write_text(json.dumps(hashes))
            is_created = True
    except OSError:
        return False
    finally:
        if not is_created:
            shutil.rmtree(target / FOLDER, ignore_errors=True)
    return is_created


def _initialise(target: Path) -> bool:
    if git.ask(target, "init", "--quiet") is None:
        return False
    branch = git.ask(target, "config", "init.defaultBranch") or _DEFAULT_BRANCH
    # This also fails where git makes a repository and then refuses it, as in another user's folder.
    return git.ask(target, "symbolic-ref", "HEAD", f"refs/heads/{branch}") is not None


def is_made_by_init(target: Path) -> bool:
    return not (target / FOLDER).is_symlink() and os.path.isfile(target / RECORD)


def why_kept(target: Path, planned: Mapping[str, bytes | None]) -> str:
    """Return why init's repository has to stay. Empty if it is as git init left it.

    `planned` has the files that are about to change: their new content, or None if they go.
    """
    try:
        hashes = dict(json.loads((target / RECORD).read_bytes()))
        paths = [path for path in _list_files(target) if path != RECORD]
        changed = [path for path in paths if not _is_unused(target, path, hashes, planned)]
    except (OSError, ValueError, TypeError):
        return "it could not be compared with what init made"
    entries = {path.split("/")[1] for path in changed}
    for entry, contents in _CONTENTS.items():
        if entry in entries:
            return f"it holds {contents}"
    if changed:
        return f"{min(changed)} is new or changed since init"
    return ""


def _is_unused(
    target: Path, path: str, hashes: Mapping[str, str], planned: Mapping[str, bytes | None]
) -> bool:
    if path in planned:
        data = planned[path]
        return data is None or _hash(data) == hashes.get(path)
    if path in hashes:
        return _hash(_read(target / path)) == hashes[path]
    # An editor that only looks at the repository may leave an empty index or an empty FETCH_HEAD.
    if path == _INDEX:
        return _read(target / path)[_INDEX_COUNT] == bytes(4)
    return path == f"{FOLDER}/FETCH_HEAD" and not _read(target / path)


def remove(target: Path) -> None:
    """Remove the repository. The record goes last, so that a rerun can finish."""
    for entry in list((target / FOLDER).iterdir()):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry != target / RECORD:
            entry.unlink()
    (target / RECORD).unlink()
    (target / FOLDER).rmdir()


def _list_files(target: Path, folder: str = FOLDER) -> list[str]:
    """List the files and links in git's folder. A folder that cannot be read is an error."""
    paths = []
    with os.scandir(target / folder) as entries:
        for entry in entries:
            path = f"{folder}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                paths += _list_files(target, path)
            else:
                paths.append(path)
    return paths


def _read(file: Path) -> bytes:
    if file.is_symlink():
        return os.fsencode(os.readlink(file))
    return file.read_bytes()


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
