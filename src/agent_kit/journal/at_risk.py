"""Find the files that a command is about to destroy, and ask where no copy can be kept."""

from __future__ import annotations

import os
import stat

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.guard.finding import Finding
from agent_kit.journal import checkpoint, copies, coverage, records
from agent_kit.journal.records import CONTENT, MTIME, SIZE
from agent_kit.project import Project, is_within
from agent_kit.wording import listed

MAX_FILES = 10_000
MAX_FILES_AT_FIRST = 100_000  # with no checkpoint yet, the committed files count too
MAX_OUTPUT_FILES = 200
MAX_PATHS_BESIDE = 500


def judge(project: Project, destroyed: dict[str, bool], finding: Finding) -> None:
    """Fill in the finding's files at risk. `destroyed` says whether all below each path goes."""
    search = _Search(project)
    # The deepest comes first, since a worktree may lie inside another.
    roots = sorted(project.roots(), key=len, reverse=True)
    beside = []
    for path, is_recursive in destroyed.items():
        root = next((root for root in roots if is_within(path, root)), "")
        if root == project.root:
            name = project.relative(path)
            finding.overwrites.append(name)
            search.add(name, is_recursive)
        elif root and is_recursive:
            search.add_in_other_worktree(root, path)
        elif not root and project.git_dir and is_within(path, project.top()):
            beside.append(path)
    search.add_beside_project(beside)
    del finding.overwrites[MAX_FILES:]
    if cause := search.why_no_copy():
        finding.refuse("ask", question(cause), entry="no copy")
    elif search.failures:
        finding.refuse("ask", _question_in_doubt(search.failures[0]), entry="no copy")
    else:
        finding.at_risk = list(search.sizes)
        if search.is_output_small():
            finding.worth_copying = list(search.output_sizes)


def question(cause: str) -> str:
    return (
        f"This would destroy files that are in no commit, and no copy can be kept: {cause}. "
        "It could not be undone, so a person decides. Moving them aside needs no one's yes."
    )


def _question_in_doubt(cause: str) -> str:
    return (
        f"The kit could not tell whether this would destroy files that are in no commit: {cause}. "
        "It keeps no copy of them, so a person decides. Moving them aside needs no one's yes."
    )


class _Search:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.last = checkpoint.load(project)
        self.sizes: dict[str, int] = {}  # of the files that have no copy yet
        self.output_sizes: dict[str, int] = {}  # likewise, of what looks like a build's or a log
        self.beside: list[str] = []  # uncommitted, in the repository but outside the project
        self.repositories: list[str] = []
        self.worktrees: list[str] = []
        self.failures: list[str] = []  # why some of what goes could not be looked at
        self.max_files = MAX_FILES if self.last else MAX_FILES_AT_FIRST

    def add(self, top: str, is_recursive: bool) -> None:
        above = coverage.parents(top)
        if any(self._is_disposable(folder) for folder in above):
            return
        pending = [(top, any(map(self._is_output, above)))]
        while pending and len(self.sizes) <= self.max_files:
            name, is_output = pending.pop()
            name = name.removeprefix("./")
            is_output = is_output or self._is_output(name)
            if is_output and not self.is_output_small():
                continue
            try:
                status = os.lstat(self.project.path(name))
                if stat.S_ISDIR(status.st_mode) and is_recursive:
                    pending += [(child, is_output) for child in self._children(name)]
                elif stat.S_ISREG(status.st_mode) and self._needs_copy(name, status):
                    sizes = self.output_sizes if is_output else self.sizes
                    sizes[name] = status.st_size
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                if not is_output:
                    self.failures.append(f"{name} cannot be read ({error.strerror})")

    def is_output_small(self) -> bool:
        sizes = self.output_sizes.values()
        return len(sizes) <= MAX_OUTPUT_FILES and sum(sizes) <= copies.MAX_IGNORED_FILE

    def add_beside_project(self, paths: list[str]) -> None:
        """Note uncommitted work in the rest of a monorepo, which the journal does not cover."""
        top = self.project.top()
        for start in range(0, len(paths), MAX_PATHS_BESIDE):
            options = ("--ignored=matching", "-uall")
            some = paths[start : start + MAX_PATHS_BESIDE]
            for row in self._git_status(top, *options, "--", *some):
                name = row[3:].rstrip("/")
                is_made = any(map(coverage.is_made_by_tools, name.split("/")))
                if not (row.startswith("!!") and is_made):
                    self.beside.append(name)

    def add_in_other_worktree(self, root: str, path: str) -> None:
        """Note uncommitted work there. The hooks of this call journal only their own worktree."""
        if self._git_status(root, "-unormal", "--", path):  # a setting may hide untracked files
            self.worktrees.append(root)

    def why_no_copy(self) -> str:
        limit = copies.MAX_FILE // copies.MEGABYTE
        if large := [name for name, size in self.sizes.items() if size > copies.MAX_FILE]:
            return (
                f"the limit for a file is {limit} MB, which leaves out {listed(sorted(large), 3)}"
            )
        if len(self.sizes) > self.max_files:
            return f"there are more than {self.max_files:,} of them"
        if sum(self.sizes.values()) > copies.MAX_CURRENT:
            return f"together they pass {copies.MAX_CURRENT // copies.MEGABYTE:,} MB"
        if self.repositories:
            return f"{listed(self.repositories, 3)} holds a repository's history"
        if self.beside:
            return f"the kit's folder in this repository leaves out {listed(self.beside, 3)}"
        if self.worktrees:
            return f"they are in another worktree, {self.worktrees[0]}"
        return ""

    def _git_status(self, folder: str, *arguments: str) -> list[str]:
        """Return the rows of `git status`. If it fails, note why."""
        command = ("--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames")
        try:
            listing = git.run(folder, *command, *arguments, seconds=git.QUICK_SECONDS)
        except KitError as error:
            self.failures.append(f"`git status` failed in {folder} ({error})")
            return []
        return listing.split("\0")[:-1]

    def _children(self, folder: str) -> list[str]:
        path = self.project.path(folder)
        if folder.endswith("/.git") and not self._is_agents_folder(folder.removesuffix(".git")):
            self.repositories.append(folder)
        elif folder != "." and os.path.isfile(f"{path}/.git") and path in self.project.roots():
            self.add_in_other_worktree(path, path)
        elif not self._is_disposable(folder):
            return [f"{folder}/{name}" for name in os.listdir(path)]
        return []

    def _needs_copy(self, name: str, status: os.stat_result) -> bool:
        record = self.last.get(name) if self.last else None
        if self.last and record and record[SIZE] == status.st_size:
            is_safe = record[CONTENT] or self.last.owners.get(name) != "other"
            if is_safe and record[MTIME] == status.st_mtime_ns and records.is_file(record):
                return False
        return not self._is_disposable(name)

    def _is_agents_folder(self, prefix: str) -> bool:
        """Tell whether the agent made all the files below it, as by a clone."""
        owners = self.last.owners if self.last else {}
        return {owners[name] for name in owners if name.startswith(prefix)} == {"agent"}

    def _is_disposable(self, name: str) -> bool:
        project = self.project
        if name.rpartition("/")[2] == ".git" or coverage.is_disposable(project, name):
            return True
        return coverage.may_be_cache(name) and self._is_ignored(name)

    def _is_output(self, name: str) -> bool:
        return coverage.may_be_output(name) and self._is_ignored(name)

    def _is_ignored(self, name: str) -> bool:
        """Tell whether git ignores a path. If git cannot say, it may be someone's work."""
        if self.last and self.last.get(name):
            return name in self.last.ignored
        if self.project.git_dir:
            return bool(git.ignored(self.project.root, [name]))
        return bool(coverage.ignored(self.project, [name]))
