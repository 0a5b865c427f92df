"""Put back git's own state for undo. The files have been put back already, from the journal."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator

from agent_kit import git
from agent_kit.journal import repository
from agent_kit.journal.ref_changes import BRANCHES, describe
from agent_kit.journal.ref_reversal import RefReversal
from agent_kit.journal.repository import INTENDED, UNMERGED
from agent_kit.journal.reversal import Reversal
from agent_kit.journal.stash_reversal import StashReversal
from agent_kit.project import Project


def put_back(reversal: Reversal, are_files_back: bool) -> Iterator[str]:
    """Yield a line for each thing done. Each part builds on the last, so a failure ends it."""
    if not reversal.now.project.git_dir:
        return
    refs = reversal.refs
    if refs.head_now["merging"] and not refs.head["merging"]:
        _quit_merge(refs)
        yield "ended     the unfinished merge or rebase"
    yield from _restore_refs(refs)
    if reversal.has_index_work():
        yield from _restore_index(reversal)
    yield from _restore_stashes(reversal.stashes, are_files_back)
    for subject, reason in refs.left.items():
        yield f"left      {subject}: {reason}"


def _quit_merge(refs: RefReversal) -> None:
    """Make git forget the operation. `--abort` would also rewrite the files."""
    project = refs.project
    if repository.is_rebasing(project):
        git.run(project.root, "rebase", "--quit")
        git.run(project.root, "update-ref", "-d", "REBASE_HEAD")
    git.run(project.root, "merge", "--quit")
    git.run(project.root, "cherry-pick", "--quit")  # or a revert


def _restore_refs(refs: RefReversal) -> Iterator[str]:
    root = refs.project.root
    current = dict(refs.refs_now)
    for ref, earlier_ref in refs.renames.items():
        is_going = ref in current and ref not in refs.refs
        if is_going and earlier_ref in refs.refs and earlier_ref not in current:
            # This also brings back its upstream and its reflog.
            earlier_name = earlier_ref.removeprefix(BRANCHES)
            git.run(root, "branch", "--move", "--", ref.removeprefix(BRANCHES), earlier_name)
            current[earlier_ref] = current.pop(ref)
            yield f"renamed   {describe(ref)} back to {earlier_name}"
    for ref, target in refs.refs.items():
        if current.get(ref) == target:
            continue
        git.run(root, "update-ref", "-m", "undo", ref, target, current.get(ref, ""))
        if ref in current:
            yield f"moved     {describe(ref)} back to {target[:10]}, from {current[ref][:10]}"
        else:
            yield f"restored  {describe(ref)}"
    yield from _switch_back(refs)
    for ref in sorted(current.keys() - refs.refs.keys()):
        git.run(root, "update-ref", "-m", "undo", "-d", ref, current[ref])
        yield f"removed   {describe(ref)}, which was at {current[ref][:10]}"


def _switch_back(refs: RefReversal) -> Iterator[str]:
    root = refs.project.root
    branch = refs.head["branch"]
    commit = refs.head["commit"]
    if branch and branch != refs.head_now["branch"]:
        git.run(root, "symbolic-ref", "-m", "undo", "HEAD", BRANCHES + branch)
        yield f"switched  back to {branch}"
    elif not branch and refs.head != refs.head_now:
        git.run(root, "update-ref", "-m", "undo", "--no-deref", "HEAD", commit)
        yield f"switched  back to {commit[:10]}"


def _restore_index(reversal: Reversal) -> Iterator[str]:
    """Make the index HEAD's, but for what is to be staged."""
    project = reversal.now.project
    base = repository.commit_or_empty_tree(project, reversal.refs.head["commit"])
    listing = git.run(project.root, "diff-index", "-z", "--cached", "--relative", base, "--")
    fields = listing.split("\0")[:-1]
    wanted = dict(reversal.staged)
    for summary, name in zip(fields[::2], fields[1::2]):
        head_mode, mode, head_blob, blob, _ = summary.removeprefix(":").split()
        wanted.setdefault(name, f"{head_mode} {head_blob}")
        is_ordinary = reversal.now.git["staged"].get(name) not in (UNMERGED, INTENDED)
        if is_ordinary and wanted[name] == f"{mode} {blob}":
            del wanted[name]
    intended = [name for name, entry in wanted.items() if entry == INTENDED]
    wanted = {name: entry for name, entry in wanted.items() if entry not in (UNMERGED, INTENDED)}
    collected = _collected(project.root, [reversal.staged.get(name, "") for name in wanted])
    rows = []
    for name, entry in wanted.items():
        if entry not in collected:
            from_top = posixpath.normpath(f"{project.prefix.replace(os.sep, '/')}/{name}")
            rows.append(f"{entry}\t{from_top}\0")
    git.run(project.root, "update-index", "-z", "--index-info", feed="".join(rows))
    _intend_to_add(project, intended)
    git.run(project.root, "update-index", "-q", "--unmerged", "--refresh", ok=(0, 1))
    if collected:
        yield "left      part of what was staged: git has collected it"
    elif reversal.staged != reversal.now.git["staged"]:
        yield "restored  what was staged"


def _intend_to_add(project: Project, names: list[str]) -> None:
    names = [name for name in names if os.path.lexists(project.path(name))]
    if not names:
        return
    feed = "".join(f"{name}\0" for name in names)
    git.run(project.root, "update-index", "--force-remove", "-z", "--stdin", feed=feed)
    options = ("--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
    git.run(project.root, "--literal-pathspecs", "add", *options, feed=feed)


def _collected(root: str, index_entries: list[str]) -> set[str]:
    """Return the entries whose blob is gone. git may collect one that was only ever staged."""
    # The other modes are a deletion's and a submodule's, which have no blob here.
    files = [entry for entry in index_entries if entry.startswith(("100", "120"))]
    feed = "".join(f"{entry.split()[1]}\n" for entry in files)
    answers = git.run(root, "cat-file", "--batch-check", feed=feed).splitlines()
    return {entry for entry, answer in zip(files, answers) if answer.endswith("missing")}


def _restore_stashes(stashes: StashReversal, are_files_back: bool) -> Iterator[str]:
    left = dict(stashes.left)
    if stashes.dropped:
        stashes.restore_dropped()
        yield from (f"restored  the stash {message}" for message in stashes.dropped.values())
    if are_files_back:
        stashes.remove_made()
        yield from (f"removed   the stash {message}" for message in stashes.made.values())
    else:
        left.update(stashes.made)
    for message in left.values():
        yield f"left      the stash {message}: it holds work that this did not bring back"
