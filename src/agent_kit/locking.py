"""Locking tests, which anyone may do, and /unlock, which only a person can type."""

from __future__ import annotations

import os
import re

from agent_kit.errors import KitError
from agent_kit.guard import locks
from agent_kit.guard.paths import CACHES
from agent_kit.journal import watch
from agent_kit.journal.restore import under
from agent_kit.journal.state import WATCH
from agent_kit.project import LOCKS, Project
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def lock(project: Project, paths: list[str]) -> str:
    names = []
    for path in paths:
        found = [project.path(path)] if os.path.isfile(project.path(path)) else []
        for folder, folders, inside in os.walk(project.path(path)):
            folders[:] = [each for each in folders if each not in (*CACHES, ".git", ".claude")]
            found += [os.path.join(folder, each) for each in inside if each not in CACHES]
        if not found:
            raise KitError(f"There is no file at {path}. Write the tests first, then lock them.")
        names += [project.relative(file) for file in found]
    with WATCH.locked(project) as state:
        watch.catch_up(project, state)
        files = locks.require(project)
        _refuse([name for name in locks.broken(project, files) if name in names])
        added = {name: locks.fingerprint(project, name) for name in names}
        _write(project, state, {**files, **added})
    return f"Locked {listed(sorted(set(names)))}. Commit {LOCKS} with them."


def unlock(project: Project, cwd: str, typed: str) -> str:
    """Accept changes at the typed paths and lift their locks. With none, accept all changes."""
    with WATCH.locked(project) as state:
        watch.catch_up(project, state)
        files, waiting = locks.require(project), watch.unresolved(state)
        if typed.strip():
            named = _named(project, cwd, typed.strip(), {*files, *waiting})
            accepted, lifted = (
                sorted(named.intersection(waiting)),
                sorted(named.intersection(files)),
            )
        else:
            accepted, lifted = waiting, []
        for name in accepted:
            del state["changes"][name]
        kept = {name: digest for name, digest in files.items() if name not in lifted}
        kept.update({name: locks.fingerprint(project, name) for name in accepted if name in kept})
        if kept != files:
            _write(project, state, {name: digest for name, digest in kept.items() if digest})
    said = [f"Accepted the change to {listed(accepted)}."] if accepted else []
    said += [f"Unlocked {listed(lifted)}. Lock again after the edit."] if lifted else []
    if said:
        return " ".join(said)
    return (
        f"Nothing was unlocked. Locked: {listed(sorted(files)) or 'nothing'}. "
        f"Changes waiting: {listed(waiting) or 'none'}. "
        "Type /unlock PATH for one of those. "
        'To open up a protected path, add it to "allowed" in .claude/guard.json.'
    )


def _named(project: Project, cwd: str, typed: str, known: set[str]) -> set[str]:
    """Which of the `known` paths the person named.

    A reason may follow the paths. In it only a file's full name counts, so that "the tests are
    wrong" does not unlock tests/.
    """
    if typed == "all":
        return known

    def meanings(word: str) -> list[str]:
        path = word.strip("\"',@").replace("\\", "/")
        places = (project.root, cwd) if path else ()
        return [project.relative(os.path.join(place, path)) for place in places]

    named = set(under(known, meanings(typed)))  # one path, with its spaces bare
    in_reason = False
    for word in re.findall(r"\"[^\"]*\"|'[^']*'|\S+", typed):
        paths = meanings(word)
        found = known.intersection(paths) if in_reason else under(known, paths)
        in_reason = in_reason or not found
        named.update(found)
    return named


def lift(project: Project, names: list[str]) -> None:
    """For a change that a person has approved."""
    with WATCH.locked(project) as state:
        watch.catch_up(project, state)
        files = locks.require(project)
        _write(project, state, {name: files[name] for name in files if name not in names})


def _refuse(changed: list[str]) -> None:
    if changed:
        raise KitError(
            f"{listed(changed)} changed while locked. Restore it, or have a person type /unlock."
        )


def _write(project: Project, state: dict[str, Any], files: dict[str, str]) -> None:
    # Writing on top of a command's edit to the locks would accept that edit unseen.
    _refuse([name for name in watch.unresolved(state) if name == LOCKS])
    locks.write(project, files)
    if "scope" in state:
        scope = state["scope"].copy()
        scope["locked"] = sorted(files)
        watch.sweep(project, state, scope, [LOCKS])
