"""Undo changes that the watch saw, from its own copies, keeping whatever that displaces."""

from __future__ import annotations

import os
import shutil
import stat
from contextlib import suppress

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.journal import copies, watch
from agent_kit.journal.snapshot import CONTENT, MODE
from agent_kit.journal.state import WATCH
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agent_kit.journal.snapshot import Record
    from agent_kit.journal.state import WatchState


class Report:
    """What became of each path."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.succeeded = True


def undo_changes(project: Project, paths: list[str]) -> Report:
    """Undo any change at the paths. With none, undo only what changed during commands."""
    report = Report()
    with WATCH.locked(project) as state:
        watch.catch_up(project, state)
        changes = state.get("changes", {})
        names = _names_to_restore(state, paths)
        # What was added goes first, deepest first; then what was there comes back from the top.
        added = [name for name in reversed(names) if not changes[name]["was"]]
        altered = [name for name in names if changes[name]["was"]]
        restored = []
        for name in added + altered:
            try:
                report.lines.append(_put_back(project, name, changes[name]["was"]))
                restored.append(name)
            except (KitError, OSError) as error:
                report.lines.append(f"could not restore {name}: {error}")
                report.succeeded = False
        if restored:
            watch.catch_up(project, state, expected=restored)
            for name in restored:
                changes.pop(name, None)
    return report


def names_under(names: Iterable[str], paths: list[str]) -> list[str]:
    """Return, sorted, the names that are at or below any of the paths."""
    if "." in paths:
        return sorted(names)
    prefixes = tuple(f"{path}/" for path in paths)
    return sorted(name for name in names if f"{name}/".startswith(prefixes))


def _names_to_restore(state: WatchState, paths: list[str]) -> list[str]:
    if not paths:
        return watch.unresolved(state)
    changes = state.get("changes", {})
    for path in paths:
        if not names_under(changes, [path]):
            raise KitError(f"The watch has seen no change to {path}, so it has no earlier copy.")
    return names_under(changes, paths)


def _put_back(project: Project, name: str, record: Record | None) -> str:
    """Make one path as it was, and return a line that says so."""
    folder = os.path.dirname(project.path(name))
    if os.path.realpath(folder) != os.path.normpath(folder) and not name.startswith(".claude/"):
        raise KitError("a folder above it is now a link; restore that folder")
    if not record:
        return _remove(project, name)
    if stat.S_ISDIR(record[MODE]):
        return _restore_folder(project, name, record)
    return _restore_file(project, name, record)


def _remove(project: Project, name: str) -> str:
    path = project.path(name)
    if _is_real_folder(path):
        if os.listdir(path):
            return f"kept {name}: it holds files that were not the command's"
        os.rmdir(path)
    note = _displace(project, path)
    return f"removed {name}{note}"


def _restore_folder(project: Project, name: str, record: Record) -> str:
    path = project.path(name)
    note = ""
    if not _is_real_folder(path):
        note = _displace(project, path)
    os.makedirs(path, exist_ok=True)
    os.chmod(path, stat.S_IMODE(record[MODE]))
    return f"restored {name}{note}"


def _restore_file(project: Project, name: str, record: Record) -> str:
    """Bring back a file or a link."""
    is_link = stat.S_ISLNK(record[MODE])
    if not is_link:
        _require_copy(project, record[CONTENT])
    path = project.path(name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = store.state_path(project, "restoring.tmp")  # a kill must not leave it among the inputs
    if os.path.lexists(draft):
        os.remove(draft)
    if is_link:
        os.symlink(record[CONTENT], draft)
    else:
        shutil.copyfile(copies.path(project, record[CONTENT]), draft)
        os.chmod(draft, stat.S_IMODE(record[MODE]))
    note = _displace(project, path, until_replaced=True)
    if os.path.lexists(path):
        os.replace(draft, path)
    else:
        shutil.move(draft, path)
    return f"restored {name}{note}"


def _require_copy(project: Project, digest: str) -> None:
    if not digest or not os.path.exists(copies.path(project, digest)):
        raise KitError("no copy was kept. Get it from git or its source, then type /unlock")
    if not copies.is_intact(project, digest):
        raise KitError("its copy is damaged. Get it from git or its source, then type /unlock")


def _is_real_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _displace(project: Project, path: str, until_replaced: bool = False) -> str:
    """Move aside what is at `path`, and say where. It may be someone's work, so it is never pruned.

    With `until_replaced`, a file also stays in place, so that a kill cannot leave it missing.
    """
    if not os.path.lexists(path):
        return ""
    destination = copies.displaced_path(project, os.urandom(8).hex())
    if until_replaced and not os.path.islink(path):
        with suppress(OSError):  # a folder, or another disk
            os.link(path, destination)
    if not os.path.lexists(destination):
        shutil.move(path, destination)
    return f"; what was there is now {destination}"
