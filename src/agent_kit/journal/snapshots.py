"""Turn the latest checkpoint into a git tree, so that it can be compared and checked out."""

from __future__ import annotations

import hashlib
import os
import re
import stat

from agent_kit import git, source
from agent_kit.errors import KitError
from agent_kit.files import read_text, write_bytes
from agent_kit.guard.paths import Guarded
from agent_kit.journal import coverage, records, sweep, trees
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.records import CONTENT, MODE, MTIME, SIZE
from agent_kit.journal.state import WATCH
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Snapshot:
    """The working tree at one moment.

    tree    what would be committed, new files included; empty if there is no repository
    inputs  a digest of the protected files
    others  a stamp of each other file that a program could read, such as an ignored .env
    """

    def __init__(self, tree: str, inputs: str = "", others: dict[str, str] | None = None) -> None:
        self.tree = tree
        self.inputs = inputs
        self.others = others or {}


def take(project: Project, guarded: Guarded) -> Snapshot:
    with WATCH.locked(project) as state:
        scope = sweep.scope_on_record(project, state) or guarded.scope
        checkpoint = sweep.Sweep(project, state, scope).run()
    files = _Files(checkpoint, guarded)
    inputs = _digest(checkpoint, files.inputs)
    if not project.git_dir:
        return Snapshot("", inputs, _stamps(checkpoint, [*files.work, *files.others]))
    return Snapshot(_tree(files), inputs, _stamps(checkpoint, files.others))


def current_tree(project: Project, guarded: Guarded) -> str:
    if not project.git_dir:
        raise KitError("This is not a git repository yet. Run: git init")
    return take(project, guarded).tree


class _Files:
    """A checkpoint's files that may not be as committed, by where they belong in a snapshot."""

    def __init__(self, checkpoint: Checkpoint, guarded: Guarded) -> None:
        self.checkpoint = checkpoint
        self.guarded = guarded
        self.work: list[str] = []  # changed, new or deleted
        self.in_submodules: list[str] = []  # or in any other nested repository
        self.generated: list[str] = []  # source that git ignores, such as a build's _version.py
        self.inputs: list[str] = []
        self.others: list[str] = []
        nested = tuple(name[:-4] for name in checkpoint.skipped if name.endswith("/.git"))
        ignored = []
        for name in sorted(filter(_is_own, self._candidates())):
            if guarded.kind(name) == "protected":  # inputs can be huge
                self.inputs.append(name)
            elif not name.startswith(nested):
                self.work.append(name)
            elif name in checkpoint.ignored:
                ignored.append(name)
            else:
                self.in_submodules.append(name)
        self._set_aside([*ignored, *self._take_ignored_work()])

    def _candidates(self) -> set[str]:
        checkpoint = self.checkpoint
        names = {*checkpoint.git["staged"], *checkpoint.touched.difference(checkpoint.files)}
        for name, record in checkpoint.files.items():
            if records.is_folder(record):
                continue
            committed = records.blob_of(record) and checkpoint.committed.get(name)
            if not committed or committed[MODE] != record[MODE]:
                names.add(name)
        return names

    def _take_ignored_work(self) -> list[str]:
        """Ask git, since a checkpoint covers an edited file whether or not it is ignored."""
        project = self.checkpoint.project
        if not project.git_dir or not self.work:
            return []
        ignored = git.ignored(project.root, self.work, unless_tracked=True)
        if ignored is None:
            ignored = self.checkpoint.ignored.intersection(self.work)
        self.work = [name for name in self.work if name not in ignored]
        return sorted(ignored)

    def _set_aside(self, ignored: list[str]) -> None:
        for name in ignored:
            if source.may_be_generated(name):
                self.generated.append(name)
            elif not coverage.is_log(name):
                self.others.append(name)


def _stamps(checkpoint: Checkpoint, names: Iterable[str]) -> dict[str, str]:
    """Return, for each file, a text that differs whenever its content or its mode does."""
    stamps = dict.fromkeys(sorted(names), "")
    for name in stamps:
        if record := checkpoint.get(name):
            stamps[name] = f"{record[MODE]} {record[SIZE]} {record[CONTENT] or record[MTIME]}"
    return stamps


def _digest(checkpoint: Checkpoint, names: Iterable[str]) -> str:
    return hashlib.sha256(ascii(_stamps(checkpoint, names)).encode()).hexdigest()


def _tree(files: _Files) -> str:
    """Return the tree. The last one is remembered, since most are asked for many times."""
    checkpoint = files.checkpoint
    project = checkpoint.project
    content = _digest(checkpoint, [*files.work, *files.in_submodules, *files.generated])
    facts = [content, checkpoint.committed.key, checkpoint.git["head"], checkpoint.git["staged"]]
    key = hashlib.sha256(ascii([project.root, *facts]).encode()).hexdigest()
    memo = os.path.join(trees.objects_folder(project), "info", "last-snapshot")
    last_key, _, last_tree = read_text(memo).partition(" ")
    if last_key == key:
        return last_tree
    tree = _build(files)
    write_bytes(memo, f"{key} {tree}".encode())
    return tree


def _build(files: _Files) -> str:
    checkpoint = files.checkpoint
    project = checkpoint.project
    with trees.Draft(project) as draft:
        draft.start_from_users_index()
        small_files = [*_submodules(project), *_deleted(draft, files)]
        for name in files.work:
            if _is_masked(project.path(name)):
                _add_as_recorded(draft, checkpoint, name)
            elif not _is_large(checkpoint, name):
                small_files.append(name)
            elif name in checkpoint.owners:  # otherwise it is committed, through a filter
                draft.add_stand_in(name)
        draft.add_from_disk(small_files)
        _add_apart(draft, checkpoint, files.in_submodules, trees.IN_SUBMODULES)
        _add_apart(draft, checkpoint, files.generated, trees.GENERATED)
        draft.put({trees.MARKER: f"100644 {trees.store_text(project, '')}"})
        tree = draft.write()
    trees.keep_uncommitted_objects(project, tree)
    return tree


def _deleted(draft: trees.Draft, files: _Files) -> list[str]:
    """List what git's index has and the checkpoint lacks. A sparse checkout's rest is not "H"."""
    rows = draft.run_git("ls-files", "-z", "-v").split("\0")
    tracked = [row[2:] for row in rows if row.startswith("H ")]
    absent = [name for name in tracked if not files.checkpoint.get(name)]
    return [name for name in absent if _is_own(name) and files.guarded.kind(name) != "protected"]


def _is_own(name: str) -> bool:
    """Tell whether a file is the project's own, and neither the kit's nor in a cache."""
    return not name.startswith(".claude/") and not coverage.is_made_again(name)


def _submodules(project: Project) -> list[str]:
    names = re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", read_text(project.path(".gitmodules")))
    return [name for name in names if os.path.exists(project.path(f"{name}/.git"))]


def _is_large(checkpoint: Checkpoint, name: str) -> bool:
    record = checkpoint.get(name)
    return record is not None and not records.blob_of(record) and record[SIZE] > trees.MAX_FILE


def _is_masked(path: str) -> bool:
    """Tell whether a sandbox shows a device in place of a file that it hides."""
    try:
        return stat.S_ISCHR(os.lstat(path).st_mode)
    except OSError:
        return False


def _add_as_recorded(draft: trees.Draft, checkpoint: Checkpoint, name: str) -> None:
    """Add a file that cannot be read here, so that the tree is the one that the hooks see."""
    record = checkpoint.get(name)
    content = records.read(draft.project, record)
    if record and content is not None:
        blob = trees.store_text(draft.project, os.fsdecode(content))
        draft.put({name: f"{records.git_mode(record[MODE])} {blob}"})


def _add_apart(draft: trees.Draft, checkpoint: Checkpoint, names: list[str], folder: str) -> None:
    """Add files that git would not commit here, under a folder of their own."""
    modes = {}
    for name in names:
        record = checkpoint.get(name)
        if record and records.is_file(record) and not _is_large(checkpoint, name):
            modes[name] = records.git_mode(record[MODE])
    blobs = trees.store_files(draft.project, list(modes))
    draft.put({folder + name: f"{modes[name]} {blob}" for name, blob in blobs.items()})
