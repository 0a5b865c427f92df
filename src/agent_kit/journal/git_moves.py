"""Tell what a checkout, merge, rebase or pull brought from what a command wrote."""

from __future__ import annotations

import os
import stat

from agent_kit import git
from agent_kit.files import read_bytes
from agent_kit.journal import copies
from agent_kit.journal.snapshot import CONTENT, MODE
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.snapshot import Record, Snapshot
    from agent_kit.journal.state import GitPosition

MAX_COMPARED = 200  # files whose earlier content is checked against git; each takes a process


class _Move:
    """One line of HEAD's reflog."""

    def __init__(self, old_commit: str, new_commit: str, details: str) -> None:
        self.old_commit = old_commit
        self.new_commit = new_commit
        message = details.partition("\t")[2]
        self.is_commit = message.startswith(("commit:", "commit (amend)"))


def changed_by_git(
    project: Project, start: GitPosition, end: GitPosition, old: Snapshot, names: list[str]
) -> set[str]:
    """Return those of the changed `names` that went from one commit's content to another's."""
    moves = _moves_since(project, start)
    first_head = moves[0].old_commit if moves else "HEAD"
    earlier_commits = [first_head, *start["merging"]]
    later_commits = ["HEAD", *end["merging"]]
    moved = _moved_paths(project, moves, earlier_commits, later_commits)

    files = set()
    candidates = [name for name in names if name in moved]
    for index, name in enumerate(candidates):
        if index >= MAX_COMPARED or _was_committed(project, name, old.get(name), earlier_commits):
            files.add(name)
    return files | _folders_of(files).intersection(names)


def _moves_since(project: Project, start: GitPosition) -> list[_Move]:
    reflog = read_bytes(os.path.join(project.git_dir, "logs", "HEAD")) or b""
    moves = []
    for line in reflog[start["log"] :].decode(errors="replace").splitlines():
        fields = line.split(" ", 2)
        if len(fields) == 3:
            moves.append(_Move(*fields))
    return moves


def _moved_paths(
    project: Project, moves: list[_Move], earlier_commits: list[str], later_commits: list[str]
) -> set[str]:
    """Return the paths that differ between the commits, and now have a later one's content."""
    paths = set()
    for earlier in earlier_commits:
        for later in later_commits:
            paths |= _diff(project, earlier, later)
    for move in moves:
        # A commit of the command's own does not make its writes git's doing.
        if move.is_commit:
            paths -= _diff(project, move.old_commit, move.new_commit)
    uncommitted = [_diff(project, commit) for commit in later_commits]
    return paths - set.intersection(*uncommitted)


def _diff(project: Project, *commits: str) -> set[str]:
    """Return the paths that differ between two commits, or between one and the working tree."""
    options = ("--name-only", "--relative", "--no-renames")
    return set(git.paths(project.root, "diff", *options, *commits, "--") or ())


def _was_committed(project: Project, name: str, record: Record | None, commits: list[str]) -> bool:
    """Tell whether one of the commits has a file's earlier content, so that none of it is lost."""
    if not record or not record[CONTENT] or not stat.S_ISREG(record[MODE]):
        return True
    copy = copies.path(project, record[CONTENT])
    blob = git.ask(project.root, "hash-object", f"--path={name}", copy)
    return any(
        blob == git.ask(project.root, "rev-parse", f"{commit}:./{name}") for commit in commits
    )


def _folders_of(files: set[str]) -> set[str]:
    folders = set()
    for name in files:
        while name := name.rpartition("/")[0]:
            folders.add(name)
    return folders
