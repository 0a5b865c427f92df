"""Find the files that a command is about to destroy, and ask where no copy can be kept."""

from __future__ import annotations

import os
import stat

from agent_kit import git
from agent_kit.guard.finding import Finding
from agent_kit.journal import checkpoint, copies, coverage, records
from agent_kit.journal.records import CONTENT, MTIME, SIZE
from agent_kit.project import Project, is_within
from agent_kit.wording import listed

MAX_FILES = 10_000


def judge(project: Project, destroyed: dict[str, bool], finding: Finding) -> None:
    """Fill in the finding's files at risk. `destroyed` says whether all below each path goes."""
    search = _Search(project)
    # The deepest comes first, since a worktree may lie inside another.
    roots = sorted(project.roots(), key=len, reverse=True)
    for path, is_recursive in destroyed.items():
        root = next((root for root in roots if is_within(path, root)), "")
        if root == project.root:
            name = project.relative(path)
            finding.overwrites.append(name)
            search.add(name, is_recursive)
        elif root and is_recursive:
            search.add_in_other_worktree(root, path)
    del finding.overwrites[MAX_FILES:]
    if cause := search.why_no_copy():
        finding.refuse("ask", question(cause), entry="no copy")
    else:
        finding.at_risk = list(search.sizes)


def question(cause: str) -> str:
    return (
        f"This would destroy files that are in no commit, and no copy can be kept: {cause}. "
        "It could not be undone, so a person decides. Moving them aside needs no one's yes."
    )


class _Search:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.last = checkpoint.load(project)
        self.sizes: dict[str, int] = {}  # of the files that have no copy yet
        self.repositories: list[str] = []
        self.worktrees: list[str] = []

    def add(self, top: str, is_recursive: bool) -> None:
        if any(self._is_disposable(folder) for folder in coverage.parents(top)):
            return
        pending = [top]
        while pending and len(self.sizes) <= MAX_FILES:
            name = pending.pop().removeprefix("./")
            path = self.project.path(name)
            try:
                status = os.lstat(path)
                if stat.S_ISREG(status.st_mode):
                    self._add_file(name, status)
                elif is_recursive and stat.S_ISDIR(status.st_mode):
                    pending += self._children(name)
            except OSError:
                continue

    def add_in_other_worktree(self, root: str, path: str) -> None:
        """Note uncommitted work there. The hooks of this call journal only their own worktree."""
        if git.ask(root, "--literal-pathspecs", "status", "--porcelain", "--", path):
            self.worktrees.append(root)

    def why_no_copy(self) -> str:
        limit = copies.MAX_FILE // copies.MEGABYTE
        if large := [name for name, size in self.sizes.items() if size > copies.MAX_FILE]:
            return (
                f"the limit for a file is {limit} MB, which leaves out {listed(sorted(large), 3)}"
            )
        if self.last and len(self.sizes) > MAX_FILES:
            return f"there are more than {MAX_FILES:,} of them"
        if sum(self.sizes.values()) > copies.MAX_CURRENT:
            return f"together they pass {copies.MAX_CURRENT // copies.MEGABYTE:,} MB"
        if self.repositories:
            return f"{listed(self.repositories, 3)} holds a repository's history"
        if self.worktrees:
            return f"they are in another worktree, {self.worktrees[0]}"
        return ""

    def _children(self, folder: str) -> list[str]:
        path = self.project.path(folder)
        if folder.endswith("/.git") and not self._is_agents_folder(folder.removesuffix(".git")):
            self.repositories.append(folder)
        elif folder != "." and os.path.isfile(f"{path}/.git") and path in self.project.roots():
            self.add_in_other_worktree(path, path)
        elif not self._is_disposable(folder):
            return [f"{folder}/{name}" for name in os.listdir(path)]
        return []

    def _add_file(self, name: str, status: os.stat_result) -> None:
        record = self.last.get(name) if self.last else None
        if self.last and record and record[SIZE] == status.st_size:
            is_safe = record[CONTENT] or self.last.owners.get(name) != "other"
            if is_safe and record[MTIME] == status.st_mtime_ns and records.is_file(record):
                return
        if not self._is_disposable(name):
            self.sizes[name] = status.st_size

    def _is_agents_folder(self, prefix: str) -> bool:
        """Tell whether the agent made all the files below it, as by a clone."""
        owners = self.last.owners if self.last else {}
        return {owners[name] for name in owners if name.startswith(prefix)} == {"agent"}

    def _is_disposable(self, name: str) -> bool:
        project = self.project
        if name.rpartition("/")[2] == ".git" or coverage.is_disposable(project, name):
            return True
        return coverage.may_be_build_output(name) and bool(coverage.ignored(project, [name]))
