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
from agent_starter.plan import repository
from agent_starter.plan.changes import Change, Plan


def check_writable(plan: Plan) -> None:
    for change in plan.changes:
        if not change.writes:
            continue
        path = plan.absolute(change.path)
        _require_writable(next(parent for parent in path.parents if parent.exists()))
        # The runtime's state has git objects, which are always read-only.
        if change.before not in (None, Change.UNREAD):
            _require_writable(path)


def _require_writable(path: Path) -> None:
    # The mode is checked too because root may write anywhere, but was not asked to.
    if not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222:
        raise Problem(
            f"{path} is read-only, so nothing was changed. Make it writable and run this again."
        )


def apply(plan: Plan) -> None:
    for change in plan.changes:
        # Ahead of the lock, without which a rerun would find nothing to remove.
        if change.path == layout.LOCK and plan.facts.get("repository") == "removed":
            _remove_repository(plan.target)
        if change.writes:
            _apply_change(plan.absolute(change.path), change)
        if change.action == "removed":
            _remove_emptied_folders(plan, change.path)
    if plan.clears_cache and not plan.obstacle(layout.BUNDLE):
        shutil.rmtree(plan.target / layout.RUNTIME_CACHE, ignore_errors=True)
    if plan.clears_bytecode and not plan.obstacle(layout.BUNDLE):
        _remove_orphaned_bytecode(plan.target / layout.RUNTIME)
        _remove_emptied_folders(plan, layout.BUNDLE)


def _remove_repository(target: Path) -> None:
    if repository.why_kept(target, {}):
        raise Problem(
            "The git repository changed while this ran, and was left alone. Run it again."
        )
    repository.remove(target)


def _apply_change(path: Path, change: Change) -> None:
    if change.before is not Change.UNREAD:
        current = path.read_bytes() if path.exists() else None
        if current != change.before:
            raise Problem(
                f"{change.path} changed while this ran, and was left alone. Run it again."
            )
    elif sys.platform == "win32" and path.exists():
        path.chmod(0o600)  # there, a read-only file cannot be removed
    if change.after is None:
        path.unlink(missing_ok=True)
    else:
        _write(path, change, change.after)


def _write(path: Path, change: Change, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that a rerun replaces what a killed run left.
    draft = path.with_name(f".{path.name}.agent-starter-draft")
    draft.unlink(missing_ok=True)
    mode = _draft_mode(change)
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


def _draft_mode(change: Change) -> int:
    if change.before is not None or change.path.startswith(layout.PRIVATE):
        return 0o600  # it may hold the user's secrets
    if change.executable:
        return 0o777
    return 0o666


def _remove_emptied_folders(plan: Plan, removed: str) -> None:
    for parent in Path(removed).parents[:-1]:
        name = parent.as_posix()
        folder = plan.target / name
        if name in plan.keep_folders:
            return
        with suppress(OSError):
            if layout.is_runtime(name) and layout.CACHES.issuperset(os.listdir(folder)):
                shutil.rmtree(folder)
            folder.rmdir()
        if os.path.lexists(folder):
            return


def _remove_orphaned_bytecode(runtime: Path) -> None:
    """Remove the caches and folders of modules that are gone. git leaves them after a pull."""
    for top, _, names in os.walk(runtime, topdown=False):
        folder = Path(top)
        with suppress(OSError):  # they do no harm, so one that cannot go stops nothing
            for name in names:
                is_bytecode = folder.name == "__pycache__" and name.endswith(".pyc")
                module = folder.parent / f"{name.partition('.')[0]}.py"
                if is_bytecode and not module.exists():
                    (folder / name).unlink()
            if folder != runtime:
                folder.rmdir()


@contextmanager
def exclusive(target: Path) -> Iterator[None]:
    """Wait for any other run on this target. The lock ends with the process and leaves no file."""
    if not target.exists():
        yield
        return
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
