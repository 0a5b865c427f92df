"""Make, read and compare the git trees of snapshots, to which evidence is tied.

Their objects are in a private folder, which the user's `git gc` and `git push` never see. It
borrows from the user's objects, so `run_git` reads both, and the trees of earlier kits too.
"""

from __future__ import annotations

import os
import stat

from agent_kit import git, source, store
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes
from agent_kit.project import Project

MAX_FILE = 5_000_000  # a tree holds a stand-in for a larger file that is not committed
_STAND_IN = "agent-starter keeps no copy of this large file: {size:020} bytes at {time:024}\n"
# A snapshot keeps apart, under these, the code that git would not commit.
IN_SUBMODULES = ".claude/in-submodules/"
GENERATED = ".claude/generated/"
MARKER = ".claude/snapshot"  # an empty file; a tree without it says nothing of those two
KEPT_APART = (IN_SUBMODULES, GENERATED, MARKER)
_ABSENT = "000000"
_HEX_DIGITS = "0123456789abcdef"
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


def _read_git(project: Project, *args: str) -> str:
    """Run a git command that only reads. One that names objects by id alone is run once."""
    if args not in project.known_objects:
        output = run_git(project, *args)
        names = [word.partition(":")[0] for word in args[1:] if not word.startswith("-")]
        if not all(len(name) >= 40 and not name.strip(_HEX_DIGITS) for name in names):
            return output
        project.known_objects[args] = output
    return project.known_objects[args]


def remove_all(project: Project) -> None:
    """Remove every snapshot. A workflow that is running cannot pass its gates without them."""
    import shutil

    project.known_objects.clear()
    folder = objects_folder(project)
    if os.name == "nt":  # where git's read-only files cannot be removed
        for parent, _, names in os.walk(folder):
            for name in names:
                os.chmod(os.path.join(parent, name), stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)


class Draft:
    """A tree in the making, in an index of its own. Names are from the project's root."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.index = store.state_path(project, f"index-{os.getpid()}")

    def __enter__(self) -> Draft:
        self._remove_index()  # a killed process may have had the same id
        return self

    def __exit__(self, *_: object) -> None:
        self._remove_index()

    def start_from_users_index(self) -> None:
        git.copy_index(self.project.git_dir, self.index)

    def start_from(self, tree: str) -> None:
        self.run_git("read-tree", tree)

    def add_from_disk(self, names: list[str]) -> None:
        if names:
            self.run_git(*_UPDATE_INDEX, feed="\0".join(names))

    def add_stand_in(self, name: str) -> None:
        status = os.lstat(self.project.path(name))
        text = _STAND_IN.format(size=status.st_size, time=status.st_mtime_ns)
        self.put({name: f"100644 {store_text(self.project, text)}"})

    def put(self, entries: dict[str, str]) -> None:
        """Set each file's mode and blob, such as "100644 e69de29...". A mode of 0 removes it."""
        rows = []
        for name, entry in entries.items():
            from_top = os.path.normpath(os.path.join(self.project.prefix, name))
            rows.append(f"{entry}\t{from_top.replace(os.sep, '/')}\0")
        if rows:
            self.run_git("update-index", "-z", "--index-info", feed="".join(rows))

    def write(self) -> str:
        # A partial clone lacks some objects, and must not fetch them for this.
        return self.run_git("write-tree", "--missing-ok").strip()

    def run_git(self, *args: str, feed: str = "") -> str:
        # A split index would leave its shared part in the user's git folder.
        settings = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")
        return run_git(self.project, *settings, *args, feed=feed, index=self.index)

    def _remove_index(self) -> None:
        if os.path.exists(self.index):
            os.remove(self.index)


def edited(project: Project, tree: str, entries: dict[str, str]) -> str:
    """Return a tree with some entries replaced, as `Draft.put` takes them."""
    if not entries:
        return tree
    with Draft(project) as draft:
        draft.start_from(tree)
        draft.put(entries)
        return draft.write()


def is_large(path: str) -> bool:
    try:
        return os.lstat(path).st_size > MAX_FILE
    except OSError:
        return False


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


def keep_uncommitted_objects(project: Project, tree: str) -> None:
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
    names = [name for name in names if name.isprintable()]  # git reads a path from each line
    if not names:
        return {}
    feed = "".join(f"{project.path(name)}\n" for name in names)
    blobs = run_git(project, "hash-object", "-w", "--no-filters", "--stdin-paths", feed=feed)
    return dict(zip(names, blobs.split()))


def store_text(project: Project, text: str) -> str:
    return run_git(project, "hash-object", "-w", "--stdin", feed=text).strip()


def read_blob(project: Project, name: str) -> str:
    """Return the text of a blob, given as an id or as TREE:./PATH."""
    return run_git(project, "cat-file", "blob", name)


def commit_files(project: Project, parent: str, names: list[str], message: str) -> str:
    """Return a new commit that is `parent` with just these files as they are now.

    It is in the user's objects, so that a branch can point to it.
    """
    with Draft(project) as draft:
        git.run(project.root, "read-tree", parent, index=draft.index)
        git.run(project.root, *_UPDATE_INDEX, feed="\0".join(names), index=draft.index)
        tree = git.run(project.root, "write-tree", index=draft.index).strip()
    return git.run(project.root, "commit-tree", tree, "-p", parent, "-m", message).strip()


def head(project: Project) -> str:
    """Return the current commit. Empty before the first."""
    return git.resolve(project.root, "HEAD")


class Difference:
    """One file in two trees. `old` and `new` are its mode and blob; the mode is 0 if absent."""

    def __init__(self, stored_as: str, old: str, new: str) -> None:
        self.stored_as = stored_as
        self.name = stored_as.removeprefix(IN_SUBMODULES).removeprefix(GENERATED)
        self.old = old
        self.new = new

    def is_generated(self) -> bool:
        return self.stored_as.startswith(GENERATED)

    def is_added(self) -> bool:
        return self.old.startswith(_ABSENT)

    def is_removed(self) -> bool:
        return self.new.startswith(_ABSENT)

    def is_edit(self) -> bool:
        return self.old.startswith("100") and self.new.startswith("100")  # a file on both sides

    def texts(self, project: Project) -> tuple[str, str]:
        """Return the old text and the new, of an edit."""
        return read_blob(project, self.old.split()[1]), read_blob(project, self.new.split()[1])


def differences(project: Project, old: str, new: str) -> list[Difference]:
    """Compare two trees or commits, less the kit's own files. A rename is both its names."""
    if old == new:
        return []
    options = ("-r", "-z", "--relative", "--no-renames")
    listing = _read_git(project, "diff-tree", *options, old or _empty_tree(project), new)
    fields = listing.split("\0")
    found = []
    for details, stored_as in zip(fields[::2], fields[1::2]):
        old_mode, new_mode, old_blob, new_blob, _ = details[1:].split()
        difference = Difference(stored_as, f"{old_mode} {old_blob}", f"{new_mode} {new_blob}")
        if not difference.name.startswith(".claude/"):
            found.append(difference)
    has_files_apart = any(difference.name != difference.stored_as for difference in found)
    if has_files_apart and not all(has_file(project, tree, MARKER) for tree in (old, new)):
        return [difference for difference in found if difference.name == difference.stored_as]
    # A file that git has come to track is removed in one place, and then added in the other.
    return sorted(found, key=lambda difference: (difference.name, not difference.is_removed()))


def changed(project: Project, old: str, new: str) -> list[str]:
    """Return the files that differ between two trees or commits, less the generated."""
    found = differences(project, old, new)
    return [difference.name for difference in found if not difference.is_generated()]


def changed_code(project: Project, old: str, new: str) -> list[str]:
    return source.code_among(project.root, changed(project, old, new))


def files(project: Project, tree: str) -> list[str]:
    """List the project's files in a tree, less the kit's own."""
    names = _read_git(project, "ls-tree", "-r", "-z", "--name-only", tree).split("\0")[:-1]
    return [name for name in names if not name.startswith(".claude/")]


def has_file(project: Project, tree: str, name: str) -> bool:
    try:
        _read_git(project, "cat-file", "-e", f"{tree}:./{name}")
    except KitError:
        return False
    return True
