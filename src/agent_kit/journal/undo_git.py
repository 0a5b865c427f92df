"""Put back git's own state for undo. Each action returns lines that say what it did."""

from __future__ import annotations

import os
import posixpath

from agent_kit import git
from agent_kit.journal import copies
from agent_kit.journal.reversal import Reversal


def switch_back(reversal: Reversal) -> list[str]:
    """Move HEAD and the index. The files have been put back already, from the journal."""
    if not reversal.switch:
        return []
    state = reversal.now.git
    root = reversal.now.project.root
    branches = state["branches"] | reversal.branches
    commit = branches.get(reversal.switch, reversal.switch)
    git.run(root, "read-tree", "-i", "-m", state["head"], commit)
    if reversal.switch == state["branch"]:
        return []  # restore_refs has moved it
    if reversal.switch in branches:
        git.run(root, "symbolic-ref", "-m", "undo", "HEAD", f"refs/heads/{reversal.switch}")
    else:
        git.run(root, "update-ref", "-m", "undo", "--no-deref", "HEAD", commit)
    return [f"switched  back to {reversal.switch}"]


def restore_refs(reversal: Reversal) -> list[str]:
    if not reversal.branches and not reversal.stashes:
        return []
    project = reversal.now.project
    for digest in reversal.packs:
        if pack := copies.read(project, digest):
            git.run(project.root, "unpack-objects", "-q", feed=os.fsdecode(pack))
    lines = []
    for name, commit in reversal.branches.items():
        git.run(project.root, "update-ref", "-m", "undo", f"refs/heads/{name}", commit)
        lines.append(f"restored  the branch {name}")
    _restore_stashes(reversal)
    return lines + [f"restored  the stash {message}" for message in reversal.stashes.values()]


def _restore_stashes(reversal: Reversal) -> None:
    """Put each stash back in its place. git adds only on top, so those above are stored again."""
    root = reversal.now.project.root
    present = reversal.now.git["stashes"]
    messages = present | reversal.stashes
    order = list(present)
    for entry in reversed(reversal.entries):
        earlier = [commit for commit in entry.get("stash_order", ()) if commit in messages]
        order = [commit for commit in order if commit not in earlier] + earlier
    below = list(present)
    while below and order and below[-1] == order[-1]:
        below.pop()
        order.pop()
    for commit in reversed(order):
        git.run(root, "stash", "store", "-m", messages[commit], commit)
    for _ in below:
        git.run(root, "stash", "drop", "-q", f"stash@{{{len(order)}}}")


def restore_index(reversal: Reversal) -> list[str]:
    project = reversal.now.project
    as_in_head = [name for name, entry in reversal.staged.items() if not entry]
    if as_in_head:
        options = ("-q", "--pathspec-from-file=-", "--pathspec-file-nul")
        git.run(project.root, "--literal-pathspecs", "reset", *options, feed="\0".join(as_in_head))
    rows = []
    for name, entry in reversal.staged.items():
        # git may have collected a blob that was only ever staged. Mode 0 stands for a deletion.
        mode, _, blob = entry.partition(" ")
        if entry and (not int(mode) or git.ask(project.root, "cat-file", "-e", blob) is not None):
            from_top = posixpath.normpath(f"{project.prefix.replace(os.sep, '/')}/{name}")
            rows.append(f"{entry}\t{from_top}\0")
    if rows:
        git.run(project.root, "update-index", "-z", "--index-info", feed="".join(rows))
    if len(as_in_head) + len(rows) < len(reversal.staged):
        return ["left      part of what was staged: git has collected it"]
    return ["restored  what was staged"] if reversal.staged else []


ACTIONS = (restore_refs, switch_back, restore_index)
