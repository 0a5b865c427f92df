"""Where git stands: HEAD, the branches, the stashes and what is staged.

git is asked only when one of the files that hold these has changed.
"""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.files import read_text
from agent_kit.journal import records
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class GitState(TypedDict):
        ref_stamps: list[int]  # of the files that hold the refs
        index_stamps: list[int]
        head: str  # the commit; empty before the first
        branch: str  # empty if HEAD is detached
        last_move: str  # the newest line of HEAD's reflog
        merging: list[str]  # commits that are half merged
        branches: dict[str, str]  # each one's commit
        tags: str  # a line for each, as git lists them: there may be thousands to load
        stashes: dict[str, str]  # each one's message, by commit, newest first
        staged: dict[str, str]  # each path's mode and blob, where they differ from HEAD's


UNMERGED = "unmerged"  # stands in `staged` for a path with conflicts
INTENDED = "intended"  # likewise for one added with `git add -N`
_EMPTY_BLOBS = ("e69de29bb2d1", "473a0f4c3be8")  # how its id begins, in SHA-1 and in SHA-256
_MERGE_FILES = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")
_WORKTREE_FILES = ("HEAD", "logs/HEAD", "reftable", *_MERGE_FILES)
_SHARED_FILES = ("packed-refs", "reftable", "refs/stash", "logs/refs/stash")
_UNKNOWN_STAMP = -1


def nothing_known() -> GitState:
    return {
        "ref_stamps": [],
        "index_stamps": [],
        "head": "",
        "branch": "",
        "last_move": "",
        "merging": [],
        "branches": {},
        "tags": "",
        "stashes": {},
        "staged": {},
    }


def read(project: Project, last: GitState) -> GitState:
    if not project.git_dir:
        return nothing_known()
    state = last.copy()
    state["ref_stamps"] = _stamps(_ref_files(project))
    state["index_stamps"] = _stamps([f"{project.git_dir}/index"])
    if _may_differ(state["ref_stamps"], last["ref_stamps"]) and not _read_refs(project, state):
        return last  # git cannot answer now, which must not look like deleted branches
    has_moved = state["head"] != last["head"]
    if has_moved or _may_differ(state["index_stamps"], last["index_stamps"]):
        staged = _staged(project, state["head"])
        if staged is None:  # likewise, this must not look like an emptied index
            state["index_stamps"] = [_UNKNOWN_STAMP]
        else:
            state["staged"] = staged
    return state


def has_changed(start: GitState, end: GitState) -> bool:
    """Tell whether more than time stamps differ."""
    parts = ("head", "branch", "merging", "branches", "tags", "stashes", "staged")
    return any(start.get(part) != end.get(part) for part in parts)


def is_rebasing(project: Project) -> bool:
    folders = ("rebase-merge", "rebase-apply")
    return any(os.path.isdir(f"{project.git_dir}/{name}") for name in folders)


def commit_or_empty_tree(project: Project, commit: str) -> str:
    """Return what to compare with, also before the first commit."""
    return commit or git.ask_line(project.root, "hash-object", "-t", "tree", "--stdin")


def reflog(project: Project, count: int) -> list[str]:
    """Return HEAD's latest moves, newest first, each as its commit, its time and its message."""
    return _log(project, "HEAD", f"-{count}", "--date=unix", "--format=%H %gd %gs") or []


def _ref_files(project: Project) -> list[str]:
    files = [f"{project.git_dir}/{name}" for name in _WORKTREE_FILES]
    files += [f"{project.common_dir}/{name}" for name in _SHARED_FILES]
    # git replaces a branch's file to move it, which shows on the folder.
    for kind in ("heads", "tags"):
        files += [folder for folder, _, _ in os.walk(f"{project.common_dir}/refs/{kind}")]
    return files


def _stamps(files: list[str]) -> list[int]:
    stamps = []
    for file in files:
        try:
            stamp = os.lstat(file).st_mtime_ns
        except OSError:
            stamp = 0
        stamps.append(_UNKNOWN_STAMP if records.is_too_recent(stamp) else stamp)
    return stamps


def _may_differ(stamps: list[int], earlier: list[int]) -> bool:
    return stamps != earlier or _UNKNOWN_STAMP in earlier


def _read_refs(project: Project, state: GitState) -> bool:
    """Fill in what the refs say. Return False if git cannot answer."""
    row_format = "--format=%(HEAD) %(objectname) %(refname)"
    kinds = ("refs/heads", "refs/stash", "refs/tags")
    listing = git.ask(project.root, "for-each-ref", row_format, *kinds)
    if listing is None:
        return False
    state["head"] = ""
    state["branch"] = ""
    state["branches"] = {}
    state["stashes"] = {}
    tags = []
    for row in listing.split("\n")[:-1]:
        commit, _, ref = row[2:].partition(" ")
        if ref.startswith("refs/tags/"):
            tags.append(row[2:])
            continue
        if ref == "refs/stash":
            stashes = _stashes(project)
            if stashes is None:
                return False
            state["stashes"] = stashes
            continue
        name = ref.removeprefix("refs/heads/")
        state["branches"][name] = commit
        if row.startswith("*"):
            state["branch"] = name
            state["head"] = commit
    state["tags"] = "\n".join(tags)
    if not state["head"]:
        state["head"] = git.resolve(project.root, "HEAD")
    if not state["head"]:  # a branch that has no commit yet
        state["branch"] = git.ask_line(project.root, "branch", "--show-current")
    state["last_move"] = "".join(reflog(project, 1))
    state["merging"] = _merging(project)
    return True


def _merging(project: Project) -> list[str]:
    commits = []
    for name in _MERGE_FILES:
        if name == "REBASE_HEAD" and not is_rebasing(project):
            continue  # git may leave it behind
        commits += read_text(f"{project.git_dir}/{name}", 200).split()[:1]
        if name != "MERGE_HEAD" and os.path.isdir(f"{project.common_dir}/reftable"):
            commits += git.resolve(project.root, name).split()  # it has no file there
    return commits


def _stashes(project: Project) -> dict[str, str] | None:
    """Return each stash's message, by commit. None if git cannot answer."""
    lines = _log(project, "refs/stash", "--format=%H %gs")
    if lines is None:
        return None
    stashes = {}
    for line in lines:
        commit, _, message = line.partition(" ")
        stashes[commit] = message
    return stashes


def _log(project: Project, ref: str, *options: str) -> list[str] | None:
    output = git.ask(project.root, "log", "-g", "--no-show-signature", *options, ref, "--")
    if output is None:
        return None
    return output.split("\n")[:-1]


def _staged(project: Project, head: str) -> dict[str, str] | None:
    """Return what the index has that HEAD has not. None if git cannot answer."""
    base = commit_or_empty_tree(project, head)
    fields = git.paths(project.root, "diff-index", "--cached", "--relative", base, "--")
    if fields is None:
        return None
    staged = {}
    for summary, name in zip(fields[::2], fields[1::2]):
        _, mode, _, blob, status = summary.split()
        if status == "U":
            staged[name] = UNMERGED
        else:
            staged[name] = f"{mode} {blob}"
    # An intended file is listed as an empty one, but the working tree's side shows it as new.
    if any(entry.partition(" ")[2].startswith(_EMPTY_BLOBS) for entry in staged.values()):
        options = ("--name-only", "--relative", "--ita-invisible-in-index", "--diff-filter=A")
        staged.update(
            dict.fromkeys(git.paths(project.root, "diff-files", *options) or (), INTENDED)
        )
    return staged
