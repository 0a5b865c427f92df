# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Locking tests, which anyone may do, and /unlock, which only a person can type."""

from __future__ import annotations

import os
import re

from agent_kit import KitError, store
from agent_kit.guard import locks, watch
from agent_kit.guard.paths import CACHES
from agent_kit.guard.restore import under
from agent_kit.project import LOCKS, Project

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
    with store.Locked(project, "watch") as state:
        _catch_up(project, state)
        files = locks.require(project)
        changed = [name for name in locks.broken(project, files) if name in names]
        if changed := changed + [LOCKS] * (LOCKS in watch.unresolved(state)):
            raise KitError(
                f"{watch.listed(changed)} changed while locked. "
                "Restore it, or have a person type /unlock."
            )
        _write(
            project, state, {**files, **{name: locks.fingerprint(project, name) for name in names}}
        )
    return f"Locked {watch.listed(sorted(set(names)))}. Commit {LOCKS} with them."


def unlock(project: Project, cwd: str, typed: str) -> str:
    """Accept changes at the typed paths and lift their locks. With none, accept all changes."""
    with store.Locked(project, "watch") as state:
        _catch_up(project, state)
        files = locks.require(project)
        waiting = dict.fromkeys(watch.unresolved(state))
        words = [word.strip("\"',@") for word in re.findall(r"\"[^\"]*\"|'[^']*'|\S+", typed)]
        # A path may be typed from the root or from the current folder, and with its spaces bare.
        words = [word.replace("\\", "/") for word in (*words, typed.strip()) if word]
        paths = [
            project.relative(os.path.join(at, word)) for word in words for at in (project.root, cwd)
        ]
        paths = ["."] if words[:1] == ["all"] else paths
        accepted, lifted = under(waiting, paths or ["."]), under(dict(files), paths)
        kept = {name: digest for name, digest in files.items() if name not in lifted}
        kept.update({name: locks.fingerprint(project, name) for name in accepted if name in kept})
        if kept != files:
            _write(project, state, {name: digest for name, digest in kept.items() if digest})
        for name in accepted:
            state["changes"].pop(name, None)
    said = [f"Accepted the change to {watch.listed(accepted)}."] if accepted else []
    said += [f"Unlocked {watch.listed(lifted)}. Lock again after the edit."] if lifted else []
    if said:
        return " ".join(said)
    return (
        f"Nothing was unlocked. Locked: {watch.listed(sorted(files)) or 'nothing'}. "
        f"Changes waiting: {watch.listed(list(waiting)) or 'none'}. "
        "Type /unlock PATH for one of those. "
        'To open up a protected path, add it to "allowed" in .claude/guard.json.'
    )


def lift(project: Project, names: list[str]) -> None:
    """For a change that a person has approved."""
    with store.Locked(project, "watch") as state:
        _catch_up(project, state)
        _write(
            project,
            state,
            {n: digest for n, digest in locks.require(project).items() if n not in names},
        )


def _catch_up(project: Project, state: dict[str, Any]) -> None:
    if "scope" in state:
        watch.sweep(project, state, state["scope"])


def _write(project: Project, state: dict[str, Any], files: dict[str, str]) -> None:
    locks.write(project, files)
    if "scope" in state:
        watch.sweep(project, state, {**state["scope"], "locked": sorted(files)}, [LOCKS])
