"""Snapshots of the working tree as git trees. Evidence is tied to the tree it was gathered on.

Their objects are in a private folder, which the user's `git gc` and `git push` never see. It
borrows from the user's objects, so `run_git` reads both, and the trees of earlier kits too.
"""

from __future__ import annotations

import os
import stat

from agent_kit import git, source, store
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes
from agent_kit.guard.paths import CACHES, Guarded
from agent_kit.project import Project

MAX_FILE = 5_000_000  # a tree holds a stand-in for a larger file that is not committed
_STAND_IN = "agent-starter keeps no copy of this large file: {size:020} bytes at {time:024}\n"
_DRAFTS = "**/*.agent-starter.tmp"  # what a killed write leaves until it is done again
_LEFT_OUT = (".claude", _DRAFTS, *(f"**/{name}/**" for name in (*CACHES, "node_modules", ".venv")))
_UPDATE_INDEX = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")


def objects_folder(project: Project) -> str:
    return os.path.join(project.shared_state, "journal", "objects")


def run_git(project: Project, *args: str, feed: str = "", index: str = "") -> str:
    """Run a git command that names a snapshot. Any object that it writes is private."""
    folder = objects_folder(project)
    alternates = os.path.join(folder, "info", "alternates")
    users_objects = os.fsencode(f"{project.common_dir}/objects\n")
    if read_bytes(alternates) != users_objects:  # it is new, or the repository has moved
        os.makedirs(store.state_path(project.shared(), "journal"), 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)
        os.makedirs(os.path.dirname(alternates), exist_ok=True)
        write_bytes(alternates, users_objects)
    return git.run(project.root, *args, feed=feed, index=index, object_folder=folder)


def remove_all(project: Project) -> None:
    """Remove every snapshot. A workflow that is running cannot pass its gates without them."""
    import shutil

    folder = objects_folder(project)
    if os.name == "nt":  # where git's read-only files cannot be removed
        for parent, _, names in os.walk(folder):
            for name in names:
                os.chmod(os.path.join(parent, name), stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)


def snapshot(project: Project, guarded: Guarded) -> str:
    """Return the tree that would be committed now, new files included.

    It works on a copy of the user's index, which is not touched.
    """
    if not project.git_dir:
        raise KitError("This is not a git repository yet. Run: git init")
    index = _own_index(project)
    git.copy_index(project.git_dir, index)
    try:
        small_files = []
        for name in _unstaged(project, guarded):
            if is_large(project.path(name)):
                _add_stand_in(project, name, index)
            else:
                small_files.append(name)
        if small_files:
            run_git(project, *_UPDATE_INDEX, feed="\0".join(small_files), index=index)
        tree = run_git(project, "write-tree", index=index).strip()
    finally:
        if os.path.exists(index):
            os.remove(index)
    _keep_uncommitted_objects(project, tree)
    return tree


def _own_index(project: Project) -> str:
    return store.state_path(project, f"index-{os.getpid()}")


def _unstaged(project: Project, guarded: Guarded) -> list[str]:
    """List changed and new files. A git failure raises: an empty list would mean a clean tree."""
    skipped = [f":(exclude,glob){pattern}" for pattern in _LEFT_OUT]
    listing = git.run(project.root, "ls-files", "-moz", "--exclude-standard", "--", ".", *skipped)
    names = [name for name in listing.split("\0") if name and not name.endswith("/")]
    # Inputs can be huge, and are the watch's concern.
    return [name for name in names if guarded.kind(name) != "protected"]


def is_large(path: str) -> bool:
    try:
        return os.lstat(path).st_size > MAX_FILE
    except OSError:
        return False


def _add_stand_in(project: Project, name: str, index: str) -> None:
    status = os.lstat(project.path(name))
    text = _STAND_IN.format(size=status.st_size, time=status.st_mtime_ns)
    blob = run_git(project, "hash-object", "-w", "--stdin", feed=text).strip()
    from_top = os.path.normpath(os.path.join(project.prefix, name)).replace(os.sep, "/")
    entry = f"100644 {blob}\t{from_top}\0"
    run_git(project, "update-index", "-z", "--index-info", feed=entry, index=index)


def stand_ins(project: Project, tree: str) -> list[str]:
    """List the files of which a tree has only a stand-in."""
    size = str(len(_STAND_IN.format(size=0, time=0)))
    opening = _STAND_IN.partition("{")[0]
    names = []
    for entry in run_git(project, "ls-tree", "-r", "-l", "-z", tree).split("\0")[:-1]:
        details, _, name = entry.partition("\t")
        _, _, blob, blob_size = details.split()
        if blob_size == size and read_blob(project, blob).startswith(opening):
            names.append(name)
    return names


def _keep_uncommitted_objects(project: Project, tree: str) -> None:
    """Copy what a tree borrows and HEAD lacks, such as a staged file. `git gc` could take it."""
    base = git.resolve(project.root, "HEAD^{tree}") or _empty_tree(project)
    if base == tree:
        return
    objects = {tree}
    options = ("-r", "-t", "-z", "--no-renames", "--diff-filter=d")
    fields = run_git(project, "diff-tree", *options, base, tree).split("\0")
    for details, from_top in zip(fields[::2], fields[1::2]):
        _, mode, _, new_object, _ = details.split()
        is_submodule = mode == "160000"
        if not is_submodule and not is_large(os.path.join(project.top(), from_top)):
            objects.add(new_object)
    folder = objects_folder(project)
    borrowed = [name for name in objects if not os.path.exists(f"{folder}/{name[:2]}/{name[2:]}")]
    if borrowed:
        # A pack is named by its content, so the same objects make no second one.
        feed = "".join(f"{name}\n" for name in sorted(borrowed))
        run_git(project, "pack-objects", "--quiet", "--window=0", f"{folder}/pack/pack", feed=feed)


def _empty_tree(project: Project) -> str:
    return run_git(project, "mktree").strip()


def store_files(project: Project, names: list[str]) -> dict[str, str]:
    """Keep files as they are on the disk, and return each one's blob."""
    if not names:
        return {}
    blobs = run_git(project, "hash-object", "-w", "--no-filters", "--", *names).split()
    return dict(zip(names, blobs))


def read_blob(project: Project, name: str) -> str:
    """Return the text of a blob, given as an id or as TREE:./PATH."""
    return run_git(project, "cat-file", "blob", name)


def commit_files(project: Project, parent: str, names: list[str], message: str) -> str:
    """Return a new commit that is `parent` with just these files as they are now.

    It is in the user's objects, so that a branch can point to it.
    """
    index = _own_index(project)
    try:
        git.run(project.root, "read-tree", parent, index=index)
        git.run(project.root, *_UPDATE_INDEX, feed="\0".join(names), index=index)
        tree = git.run(project.root, "write-tree", index=index).strip()
    finally:
        if os.path.exists(index):
            os.remove(index)
    return git.run(project.root, "commit-tree", tree, "-p", parent, "-m", message).strip()


def head(project: Project) -> str:
    """Return the current commit. Empty before the first."""
    return git.resolve(project.root, "HEAD")


def changed(project: Project, old: str, new: str) -> list[str]:
    """Return the files that differ between two trees or commits. A rename is both its names."""
    if old == new:
        return []
    options = ("--name-only", "-z", "--relative", "--no-renames")
    listing = run_git(project, "diff", *options, old or _empty_tree(project), new)
    return [name for name in listing.split("\0") if name and not name.startswith(".claude/")]


def changed_code(project: Project, old: str, new: str) -> list[str]:
    return [name for name in changed(project, old, new) if source.is_code(name)]


def has_file(project: Project, tree: str, name: str) -> bool:
    try:
        run_git(project, "cat-file", "-e", f"{tree}:./{name}")
    except KitError:
        return False
    return True
