"""What became of the locks since a base: which ones people lifted, and which just went."""

from __future__ import annotations

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.files import read_bytes
from agent_kit.guard import lifts, locks
from agent_kit.guard.locks import LocksFile
from agent_kit.project import LOCKS, Project
from agent_kit.rules.verify import DiffReport


def check(project: Project, base: str, staged: bool) -> DiffReport:
    """Judge the locks in the index if `staged`, or else those in the working tree."""
    if staged:
        (data,) = git.objects(project.root, [f":0:./{LOCKS}"])
    else:
        data = read_bytes(project.path(LOCKS))  # never the main checkout's, as a hook may use
    try:
        now = locks.parse(data)
    except (ValueError, RecursionError) as error:
        raise KitError(
            f"The staged {LOCKS} cannot be used: {error}. Mend it, and add it."
        ) from None

    report = DiffReport()
    report.notes += _new_records(lifts.at_commit(project, base), now)
    if base != git.resolve(project.root, "HEAD") and _is_shallow(project):
        report.notes.append(
            "This clone is shallow, so a lock that the branch set and then lost may be missed. "
            "Fetch the full history."
        )
    for path in lifts.unrecorded(project, base, now):
        if data is None:
            loss = f"was locked, but {LOCKS} was deleted"
        elif path in now.files:
            loss = "was locked again with other content"
        else:
            loss = "lost its lock"
        report.faults.append(
            f"{path} {loss}, with no record that a person unlocked it. Restore the lock from git, "
            f"or have a person type /unlock {path}. Then add {LOCKS} to the commit."
        )
    if staged:
        report.faults += [
            f"{path} is staged with a change that its staged lock does not allow. Unstage it, "
            f"or add {LOCKS} after a person's /unlock {path}."
            for path in _broken_in_index(project, now)
        ]
    return report


def _new_records(at_base: LocksFile, now: LocksFile) -> list[str]:
    known = {lift["id"] for records in at_base.lifts.values() for lift in records}
    lines = [
        f"Lock lifted by a person with {lift['by']}: {path} ({lift['at']})"
        for path, records in now.lifts.items()
        for lift in records
        if lift["id"] not in known
    ]
    return list(dict.fromkeys(lines))


def _is_shallow(project: Project) -> bool:
    return git.ask_line(project.root, "rev-parse", "--is-shallow-repository") == "true"


def _broken_in_index(project: Project, staged: LocksFile) -> list[str]:
    """List the locked files that the commit would change."""
    diff = ("diff", "-z", "--name-only", "--relative", "--no-renames")
    changed = git.run(project.root, *diff, "--cached").split("\0")
    unstaged = git.run(project.root, *diff).split("\0")
    paths = [path for path in changed if path in staged.files]
    broken = []
    for path, blob in zip(paths, git.objects(project.root, [f":0:./{path}" for path in paths])):
        digests = [locks.fingerprint_of(blob)]
        if blob is not None and path not in unstaged:  # a filter, such as LFS, stores other bytes
            digests.append(locks.fingerprint(project, path))
        if staged.files[path] not in digests:
            broken.append(path)
    return broken
