"""Read a commit as a list of changed files, and apply them through a project's wired hooks."""

import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from support.wired import Project, call

EXECUTABLE = "100755"
LINK = "120000"


class Change(NamedTuple):
    path: str
    content: bytes | None  # None deletes the file
    mode: str = "100644"  # as git writes it


class Batch(NamedTuple):
    messages: list[str]  # what the hooks said
    denied: list[str]  # the paths that were not written


def git(repository: Path, *arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", str(repository), *arguments])


def read_commit(repository: Path, commit: str) -> list[Change]:
    """Return what a commit changes from its first parent. A rename is a deletion and a new file."""
    listing = git(repository, "diff-tree", "-r", "-z", "--no-renames", f"{commit}^", commit)
    fields = listing.decode().split("\0")[:-1]
    changes = []
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, status = header.split()
        if status == "D":
            changes.append(Change(path, None))
        elif mode != "160000":  # a submodule's pointer is no file
            changes.append(Change(path, git(repository, "cat-file", "blob", blob), mode))
    return changes


def write(folder: Path, change: Change) -> None:
    """Make one change on disk, with no hook."""
    target = folder / change.path
    if change.content is None or target.is_symlink() or change.mode == LINK:
        target.unlink(missing_ok=True)
    if change.content is None:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if change.mode == LINK:
        target.symlink_to(change.content.decode())
        return
    target.write_bytes(change.content)
    target.chmod(0o755 if change.mode == EXECUTABLE else 0o644)


def tool_call(project: Project, change: Change) -> dict:
    """Return the call with which an agent would make the change."""
    if change.content is None:
        return call("Bash", command=shlex.join(["rm", change.path]))
    content = change.content.decode(errors="replace")
    return call("Write", file_path=str(project / change.path), content=content)


def apply_batch(project: Project, changes: list[Change]) -> Batch:
    """Make the changes as one batch of tool calls. Where the kit asks, the person says yes."""
    replies = []
    calls = []
    denied = []
    for change in changes:
        use = tool_call(project, change)
        reply = project.fire("PreToolUse", **use)
        replies.append(reply)
        if reply.verdict == "deny":
            denied.append(change.path)
            continue
        write(project.path, change)
        replies.append(project.fire("PostToolUse", **use))
        calls.append(use)
    replies.append(project.fire("PostToolBatch", tool_calls=calls))
    return Batch([" ".join(filter(None, reply)) for reply in replies if any(reply)], denied)
