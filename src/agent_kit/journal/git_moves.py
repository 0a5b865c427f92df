"""Tell what a checkout, merge, rebase or pull brought from what a command wrote."""

from __future__ import annotations

from agent_kit import git
from agent_kit.journal import copies, records, repository
from agent_kit.journal.coverage import parents
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.records import Change, Record
    from agent_kit.journal.repository import GitState

MAX_COMPARED = 200  # files whose earlier content is checked against git; each takes a process
MAX_MOVES = 1000


class _Move:
    """One line of HEAD's reflog."""

    def __init__(self, old_commit: str, line: str) -> None:
        self.old_commit = old_commit
        self.new_commit, _, message = line.split(" ", 2)
        self.is_commit = message.startswith(
            ("commit:", "commit (amend)", "commit (initial)", "am:")
        )


def changed_by_git(
    project: Project, start: GitState, end: GitState, changes: dict[str, Change]
) -> set[str]:
    """Return those of the changed paths that went from one commit's content to another's."""
    earlier_commits = [start["head"], *start["merging"]]
    later_commits = [end["head"], *end["merging"]]
    if not start["head"] or not end["head"] or earlier_commits == later_commits:
        return set()
    moved = _moved_paths(project, _moves_since(project, start), earlier_commits, later_commits)

    files = set()
    compared = 0
    for name in sorted(moved.intersection(changes)):
        before, _ = changes[name]
        if records.copy_of(before) and compared < MAX_COMPARED:
            compared += 1
            if not _was_committed(project, name, before, earlier_commits):
                continue
        files.add(name)
    folders = {folder for name in files for folder in parents(name)}
    return files | folders.intersection(changes)


def _moves_since(project: Project, start: GitState) -> list[_Move]:
    lines = repository.reflog(project, MAX_MOVES)
    if start["last_move"] not in lines:
        return []
    moves = []
    commit = start["head"]
    for line in reversed(lines[: lines.index(start["last_move"])]):
        moves.append(_Move(commit, line))
        commit = moves[-1].new_commit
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
    copy = copies.path(project, records.copy_of(record))
    blob = git.ask(project.root, "hash-object", f"--path={name}", copy)
    return any(
        blob == git.ask(project.root, "rev-parse", f"{commit}:./{name}") for commit in commits
    )
