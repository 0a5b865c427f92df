"""Tell what a checkout, merge, rebase or pull brought from what a command wrote."""

from __future__ import annotations

import os
import stat

from agent_kit.files import read_bytes, read_text
from agent_kit.journal import copies
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agent_kit.journal.snapshot import Record, Snapshot

MAX_COMPARED = 200  # files whose earlier content is checked against git; each takes a process


def position(project: Project) -> dict[str, Any]:
    """Where git stands: how long HEAD's log is, and any commit that is half merged."""
    if not project.git_dir:
        return {"log": 0, "merging": []}
    log = os.path.join(project.git_dir, "logs", "HEAD")
    heads = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")
    merging = [read_text(os.path.join(project.git_dir, name), 200).split() for name in heads]
    return {
        "log": os.path.getsize(log) if os.path.exists(log) else 0,
        "merging": [m[0] for m in merging if m],
    }


def brought(project: Project, since: dict[str, Any], old: Snapshot, names: list[str]) -> set[str]:
    """Of the changed `names`, those that went from one commit's content to another's."""
    now = position(project)
    if now == since:
        return set()
    from agent_kit import git

    def differing(*commits: str) -> set[str]:
        options = ("--name-only", "--relative", "--no-renames")
        return set(git.paths(project.root, "diff", *options, *commits, "--") or ())

    log = (read_bytes(os.path.join(project.git_dir, "logs", "HEAD")) or b"")[since["log"] :]
    moves = [line.split(" ", 2) for line in log.decode(errors="replace").splitlines()]
    moves = [move for move in moves if len(move) == 3]
    earlier = [moves[0][0] if moves else "HEAD", *since["merging"]]
    later = ["HEAD", *now["merging"]]
    moved = {name for first in earlier for second in later for name in differing(first, second)}
    for before, after, note in moves:
        # A commit of the command's own does not make its writes git's doing.
        if note.partition("\t")[2].startswith(("commit:", "commit (amend)")):
            moved -= differing(before, after)
    moved -= set.intersection(*(differing(commit) for commit in later))

    def was_committed(name: str, was: Record | None) -> bool:
        if not was or not was[4] or not stat.S_ISREG(was[0]):
            return True
        blob = git.ask(project.root, "hash-object", f"--path={name}", copies.path(project, was[4]))
        return any(blob == git.ask(project.root, "rev-parse", f"{c}:./{name}") for c in earlier)

    files = [name for name in names if name in moved]
    found = {
        name
        for at, name in enumerate(files)
        if at >= MAX_COMPARED or was_committed(name, old.get(name))
    }
    folders = {name[:at] for name in found for at, char in enumerate(name) if char == "/"}
    return found | folders.intersection(names)
