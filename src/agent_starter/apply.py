"""Carry out a plan: each file atomically, in order, so that a rerun finishes an interrupted one."""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from agent_starter import layout
from agent_starter.errors import Problem
from agent_starter.plan.changes import Change, Plan


def check_writable(plan: Plan) -> None:
    for change in filter(lambda change: change.writes, plan.changes):
        path = plan.absolute(change.path)
        folder = next(parent for parent in path.parents if parent.exists())
        for place in (folder, path) if change.before is not None else (folder,):
            # The mode is checked too because root may write anywhere, but was not asked to.
            if not os.access(place, os.W_OK) or not place.stat().st_mode & 0o222:
                raise Problem(
                    f"{place} is read-only, so nothing was changed. "
                    "Make it writable and run this again."
                )


def apply(plan: Plan) -> None:
    for change in plan.changes:
        if change.writes:
            _change(plan.absolute(change.path), change)
        if change.action == "removed":
            _remove_emptied_folders(plan, change.path)


def _change(path: Path, change: Change) -> None:
    if change.before is not Change.UNREAD:
        now = path.read_bytes() if path.exists() else None
        if now != change.before:
            raise Problem(
                f"{change.path} changed while this ran, and was left alone. Run it again."
            )
    if change.after is None:
        path.unlink(missing_ok=True)
    else:
        _write(path, change, change.after)


def _write(path: Path, change: Change, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that a rerun replaces what a killed run left.
    draft = path.with_name(f".{path.name}.agent-starter-draft")
    draft.unlink(missing_ok=True)
    mode = 0o777 if change.executable else 0o666
    if change.before is not None or change.path.startswith(layout.PRIVATE):
        mode = 0o600
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if change.before is not None:
                file.flush()
                os.fsync(file.fileno())
        if change.before is not None:
            shutil.copymode(path, draft)
            if sys.platform != "win32":
                with suppress(PermissionError):
                    os.chown(draft, path.stat().st_uid, path.stat().st_gid)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _remove_emptied_folders(plan: Plan, removed: str) -> None:
    for name in (parent.as_posix() for parent in Path(removed).parents[:-1]):
        folder = plan.target / name
        if name in plan.keep_folders:
            return
        with suppress(OSError):
            if layout.is_runtime(name) and layout.CACHES.issuperset(os.listdir(folder)):
                shutil.rmtree(folder)
            folder.rmdir()
        if os.path.lexists(folder):
            return


@contextmanager
def exclusive(target: Path) -> Iterator[None]:
    """Wait for any other run on this target. The lock ends with the process and leaves no file."""
    if sys.platform == "win32":
        name = hashlib.sha256(os.fsencode(os.path.normcase(target))).hexdigest()
        flags = os.O_CREAT | os.O_EXCL | os.O_TEMPORARY
        while True:
            with suppress(FileExistsError):
                handle = os.open(Path(tempfile.gettempdir(), f"agent-starter-{name}"), flags)
                break
            time.sleep(0.1)
    else:
        import fcntl

        handle = os.open(target, os.O_RDONLY)
        with suppress(OSError):  # some network disks cannot lock a folder
            fcntl.flock(handle, fcntl.LOCK_EX)
    try:
        yield
    finally:
        os.close(handle)
