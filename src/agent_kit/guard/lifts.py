"""Find the locks that went from the locks file, in git's history, with no person's record.

A record answers only for a lock that stood before the record was made. So each lock is followed
together with the records that the file had for its path then, and none of those can excuse it.
"""

from __future__ import annotations

from typing import NamedTuple

from agent_kit import git
from agent_kit.guard import locks
from agent_kit.guard.locks import LocksFile
from agent_kit.project import LOCKS, Project


class _Lock(NamedTuple):
    path: str
    digest: str
    earlier_lifts: frozenset[str]  # their ids


def unrecorded(project: Project, base: str, now: LocksFile) -> dict[str, list[str]]:
    """Return the hashes of each path's lost locks. With no `base`, all history is searched."""
    held = _set_in_commits(project, base)
    at_base = at_commit(project, base)
    held |= _standing(at_base)
    # A lock that was never committed is still named by the record before it.
    held |= _relocked(now) - _relocked(at_base)
    lost = {(lock.path, lock.digest) for lock in held if not _is_accounted_for(lock, now)}
    by_path: dict[str, list[str]] = {}
    for path, digest in sorted(lost):
        by_path.setdefault(path, []).append(digest)
    return by_path


def at_commit(project: Project, commit: str) -> LocksFile:
    """Return the locks at a commit. If the file is broken there, its last good version holds."""
    if not commit:
        return LocksFile({})
    (version,) = _versions(project, [commit])
    if version:
        return version
    earlier = git.run(project.root, "rev-list", commit, "--", LOCKS).split()
    return next(filter(None, _versions(project, earlier)), LocksFile({}))


def _is_accounted_for(lock: _Lock, now: LocksFile) -> bool:
    if now.files.get(lock.path) == lock.digest:
        return True
    return any(
        lift["was"] == lock.digest and lift["id"] not in lock.earlier_lifts
        for lift in now.lifts.get(lock.path, [])
    )


def _set_in_commits(project: Project, base: str) -> set[_Lock]:
    """Return the locks that the commits since `base` set themselves, and did not just inherit."""
    if not git.resolve(project.root, "HEAD"):
        return set()
    span = f"{base}..HEAD" if base else "HEAD"
    options = ("--full-history", "--format=%H %P", "--end-of-options")
    lines = git.run(project.root, "rev-list", *options, span, "--", LOCKS).splitlines()
    families = [line.split() for line in lines if not line.startswith("commit ")]
    commits = list({commit for family in families for commit in family})
    standing = {
        commit: _standing(version or at_commit(project, commit))
        for commit, version in zip(commits, _versions(project, commits))
    }
    found: set[_Lock] = set()
    for commit, *parents in families:
        found |= standing[commit].difference(*(standing[parent] for parent in parents))
    return found


def _versions(project: Project, commits: list[str]) -> list[LocksFile | None]:
    """Return the locks file of each commit. None where it cannot be used."""
    versions: list[LocksFile | None] = []
    for data in git.objects(project.root, [f"{commit}:./{LOCKS}" for commit in commits]):
        try:
            versions.append(locks.parse(data))
        except (ValueError, RecursionError):
            versions.append(None)
    return versions


def _standing(version: LocksFile) -> set[_Lock]:
    return {
        _Lock(path, digest, frozenset(lift["id"] for lift in version.lifts.get(path, [])))
        for path, digest in version.files.items()
    }


def _relocked(version: LocksFile) -> set[_Lock]:
    """Return the locks that the records say were set after them."""
    found = set()
    for path, lifts in version.lifts.items():
        found |= {
            _Lock(path, lift["relocked"], frozenset([lift["id"]]))
            for lift in lifts
            if "relocked" in lift
        }
    return found
