"""Locking tests, which anyone may do, and /unlock, which only a person can type."""

from __future__ import annotations

import os
import re

from agent_kit.errors import KitError
from agent_kit.guard import locks
from agent_kit.guard.paths import CACHES
from agent_kit.journal import sweep, watch
from agent_kit.journal.restore import names_under
from agent_kit.journal.state import WATCH
from agent_kit.project import LOCKS, Project
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.state import WatchState

_SKIPPED_FOLDERS = (*CACHES, ".git", ".claude")
_WORD = r"\"[^\"]*\"|'[^']*'|\S+"  # quoted or bare


def lock(project: Project, paths: list[str]) -> str:
    """Lock the files at or below the paths, and return a message that says so."""
    names: set[str] = set()
    for path in paths:
        files = _files_at(project.path(path))
        if not files:
            raise KitError(f"There is no file at {path}. Write the tests first, then lock them.")
        names.update(project.relative(file) for file in files)
    with WATCH.locked(project) as state:
        sweep.catch_up(project, state)
        file = locks.load(project)
        changed = [name for name in locks.broken(project, file.files) if name in names]
        if changed:
            raise _changed_while_locked(changed)
        for name in names:
            file.lock(name, locks.fingerprint(project, name))
        _save_locks(project, state, file)
    return f"Locked {listed(sorted(names))}. Commit {LOCKS} with them."


def unlock(project: Project, cwd: str, typed: str) -> str:
    """Accept changes at the typed paths and lift their locks. With none, accept all changes."""
    with WATCH.locked(project) as state:
        sweep.catch_up(project, state)
        file = locks.load(project)
        unresolved = watch.unresolved(state)
        accepted = unresolved
        lifted = []
        lost: dict[str, list[str]] = {}
        if typed.strip():
            lost = _lost_locks(project, "", file)
            named = _named_paths(project, cwd, typed.strip(), {*file.files, *unresolved, *lost})
            accepted = sorted(named.intersection(unresolved))
            lifted = sorted(named.intersection(file.files))
            lost = {name: lost[name] for name in lost if name in named}
        if LOCKS in accepted:  # and with that edit, the loss of the locks that it took out
            lost = {**_lost_locks(project, "HEAD", file), **lost}
        for name, digests in lost.items():
            for digest in digests:
                file.record_lift(name, digest, "/unlock")
        for name in accepted:
            del state["changes"][name]
        renewed = [name for name in accepted if name in file.files and name not in lifted]
        for name in (*lifted, *renewed):
            file.record_lift(name, file.files.pop(name), "/unlock")
        for name in renewed:
            if digest := locks.fingerprint(project, name):
                file.lock(name, digest)
        is_recorded = bool(lost or lifted or renewed)
        if is_recorded:
            _save_locks(project, state, file)

    sentences = []
    if accepted:
        sentences.append(f"Accepted the change to {listed(accepted)}.")
    if lifted:
        sentences.append(f"Unlocked {listed(lifted)}. Lock again after the edit.")
    if lost:
        sentences.append(f"Accepted that an earlier lock on {listed(sorted(lost))} is gone.")
    if is_recorded:
        sentences.append(f"Commit {LOCKS}, which records this.")
    if sentences:
        return " ".join(sentences)
    return (
        f"Nothing was unlocked. Locked: {listed(sorted(file.files)) or 'nothing'}. "
        f"Changes waiting: {listed(unresolved) or 'none'}. "
        "Type /unlock PATH for one of those. "
        'To open up a protected path, add it to "allowed" in .claude/guard.json.'
    )


def lift(project: Project, names: list[str], is_approved: bool) -> None:
    """Unlock files for a /change. Only one that a person has approved leaves a record."""
    with WATCH.locked(project) as state:
        sweep.catch_up(project, state)
        file = locks.load(project)
        for name in names:
            digest = file.files.pop(name, "")
            if digest and is_approved:
                file.record_lift(name, digest, "/change")
        _save_locks(project, state, file)


def _lost_locks(project: Project, base: str, file: locks.LocksFile) -> dict[str, list[str]]:
    """Return the locks that went with no record, for which `verify` sends a person here."""
    from agent_kit.guard import lifts

    if not project.git_dir:
        return {}
    try:
        return lifts.unrecorded(project, base, file)
    except KitError:
        return {}  # a broken git must not keep a test locked


def _files_at(path: str) -> list[str]:
    if os.path.isfile(path):
        return [path]
    files = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS]
        files += [os.path.join(folder, name) for name in names if name not in CACHES]
    return files


def _named_paths(project: Project, cwd: str, typed: str, candidates: set[str]) -> set[str]:
    """Return the candidates that the person named.

    A reason may follow the paths. In it only a file's full name counts, so that "the tests are
    wrong" does not unlock tests/.
    """
    if typed == "all":
        return candidates
    # All of the text may be one path, with its spaces bare.
    named = set(names_under(candidates, _possible_paths(project, cwd, typed)))
    is_in_reason = False
    for word in re.findall(_WORD, typed):
        paths = _possible_paths(project, cwd, word)
        if is_in_reason:
            named.update(candidates.intersection(paths))
        elif matches := names_under(candidates, paths):
            named.update(matches)
        else:
            is_in_reason = True
    return named


def _possible_paths(project: Project, cwd: str, word: str) -> list[str]:
    """Read a typed word as a path from the root, and as one from the current folder."""
    path = word.strip("\"',@").replace("\\", "/")
    if not path:
        return []
    return [project.relative(os.path.join(start, path)) for start in (project.root, cwd)]


def _save_locks(project: Project, state: WatchState, file: locks.LocksFile) -> None:
    # Writing on top of a command's edit to the locks would accept that edit unseen.
    if LOCKS in watch.unresolved(state):
        raise _changed_while_locked([LOCKS])
    locks.write(project, file)
    if "scope" in state:
        scope = state["scope"].copy()
        scope["locked"] = sorted(file.files)
        state["scope"] = scope
        sweep.catch_up(project, state, expected=[LOCKS])


def _changed_while_locked(names: list[str]) -> KitError:
    return KitError(
        f"{listed(names)} changed while locked. Restore it, or have a person type /unlock."
    )
