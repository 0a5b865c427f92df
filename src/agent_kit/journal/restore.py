"""Undo changes that the watch saw, from its own copies, keeping whatever that displaces."""

from __future__ import annotations

import os
import shutil
import stat
from contextlib import suppress

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.journal import copies, watch
from agent_kit.journal.state import WATCH
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agent_kit.journal.snapshot import Record


def restore(project: Project, paths: list[str]) -> tuple[list[str], bool]:
    """With no paths, only what changed during commands. Returns a report, and success."""
    with WATCH.locked(project) as state:
        watch.catch_up(project, state)
        changes = state.get("changes", {})
        for path in paths:
            if not under(changes, [path]):
                raise KitError(
                    f"The watch has seen no change to {path}, so it has no earlier copy."
                )
        names = under(changes, paths) if paths else watch.unresolved(state)
        report, done = [], []
        # What was added goes first, deepest first; then what was there comes back from the top.
        added = [name for name in reversed(names) if not changes[name]["was"]]
        for name in added + [name for name in names if changes[name]["was"]]:
            try:
                report.append(_put_back(project, name, changes[name]["was"]))
                done.append(name)
            except (KitError, OSError) as error:
                report.append(f"could not restore {name}: {error}")
        if done:
            watch.catch_up(project, state, quiet=done)
            for name in done:
                changes.pop(name, None)
    return report or ["Nothing to restore."], len(done) == len(names)


def under(names: Iterable[str], paths: list[str]) -> list[str]:
    starts = tuple("" if path == "." else f"{path}/" for path in paths)
    return sorted(name for name in names if f"{name}/".startswith(starts))


def _put_back(project: Project, name: str, was: Record | None) -> str:
    path = project.path(name)
    folder = os.path.dirname(path)
    if os.path.realpath(folder) != os.path.normpath(folder) and not name.startswith(".claude/"):
        raise KitError("a folder above it is now a link; restore that folder")
    if not was:
        if os.path.isdir(path) and not os.path.islink(path):
            if os.listdir(path):
                return f"kept {name}: it holds files that were not the command's"
            os.rmdir(path)
        return f"removed {name}{_displace(project, path)}"

    mode, content = was[0], was[4]
    if stat.S_ISDIR(mode):
        note = "" if os.path.isdir(path) and not os.path.islink(path) else _displace(project, path)
        os.makedirs(path, exist_ok=True)
        os.chmod(path, stat.S_IMODE(mode))
        return f"restored {name}{note}"
    if not content or not (stat.S_ISLNK(mode) or os.path.exists(copies.path(project, content))):
        raise KitError("no copy was kept. Get it from git or its source, then type /unlock")
    if not stat.S_ISLNK(mode) and not copies.is_intact(project, content):
        raise KitError("its copy is damaged. Get it from git or its source, then type /unlock")
    os.makedirs(folder, exist_ok=True)
    draft = store.state_path(project, "restoring.tmp")  # a kill must not leave it among the inputs
    if os.path.lexists(draft):
        os.remove(draft)
    if stat.S_ISLNK(mode):
        os.symlink(content, draft)
    else:
        shutil.copyfile(copies.path(project, content), draft)
        os.chmod(draft, stat.S_IMODE(mode))
    note = _displace(project, path, stay=True)
    if os.path.lexists(path):
        os.replace(draft, path)
    else:
        shutil.move(draft, path)
    return f"restored {name}{note}"


def _displace(project: Project, path: str, stay: bool = False) -> str:
    """Move aside what is at `path`. It may be someone's work, so it is never pruned.

    With `stay`, a file also stays until it is replaced, so that a kill cannot leave it missing.
    """
    if not os.path.lexists(path):
        return ""
    kept = copies.displaced(project, os.urandom(8).hex())
    if stay and not os.path.islink(path):
        with suppress(OSError):  # a folder, or another disk
            os.link(path, kept)
    if not os.path.lexists(kept):
        shutil.move(path, kept)
    return f"; what was there is now {kept}"
