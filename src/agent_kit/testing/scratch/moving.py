"""Make a copy hold another tree, and take back what runs have changed in it."""

from __future__ import annotations

import contextlib
import os
import re
import time

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes
from agent_kit.guard.paths import Guarded
from agent_kit.journal import trees
from agent_kit.project import Project, find_checkout, folder_and_parents, is_within, relative_path
from agent_kit.testing.scratch import inventory, repository, room, transfer
from agent_kit.testing.scratch.filling import Filling
from agent_kit.testing.scratch.inventory import FOLDER, Stamp

_COMPILED_FURTHER = (".rs", ".go", ".ts")
_LINK_MODE = "120000"
_MAX_PLACEHOLDER = 1024
_STAND_IN = rb"agent-starter keeps no copy of this large file: (\d+) bytes at (\d+)\s*"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


class Moved:
    """A file that was last written from a tree."""

    def __init__(self, entry: str, stamp: Stamp | None) -> None:
        self.entry = entry  # its mode and blob
        self.stamp = stamp


class Mover:
    """Every move starts from the copy as it was filled, which is the tree `base`."""

    def __init__(self, filling: Filling, guarded: Guarded, base: str, built_before: float) -> None:
        self._filling = filling
        self._project = filling.project
        self._places = filling.places
        self._guarded = guarded
        self._base = base
        self._built_before = built_before
        self._as_filled = self._scan()
        self._moved: dict[str, Moved] = {}

    def paths(self) -> list[str]:
        """List the files, links and folders that the copy was filled with."""
        return list(self._as_filled)

    def note(self, path: str) -> None:
        """Count a path as part of the filled copy, as it stands now."""
        if stamp := inventory.stamp(path):
            self._as_filled[path] = stamp

    def move_to(self, tree: str) -> None:
        submodules = self._submodules_without_files(tree)
        wanted = self._differences(tree, submodules)
        on_disk = self._scan()
        earlier = self._moved
        self._moved = {}
        for path, moved in earlier.items():
            is_wanted = path in wanted and wanted[path].new == moved.entry
            if is_wanted and on_disk.get(path) == moved.stamp:
                self._moved[path] = moved
        self._remove_additions(on_disk)
        for path, stamp in list(self._as_filled.items()):
            if path not in wanted and on_disk.get(path) != stamp:
                self._restore(path)
        self._write({path: wanted[path] for path in wanted if path not in self._moved})
        self._remove_emptied_folders([path for path in wanted if wanted[path].is_removed()])
        for folder, commit in submodules.items():
            repository.reset(folder, commit)
        if self._built_before and tree:
            self._remove_newer_generated(tree)

    def _scan(self) -> dict[str, Stamp]:
        return inventory.scan(self._places.top, set(self._filling.installs))

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._places.root, name))

    def _submodules_without_files(self, tree: str) -> dict[str, str]:
        """Return the commit of each submodule of which the tree has nothing more, by folder."""
        commits = {}
        for name in repository.submodules(self._places.top):
            folder = os.path.normpath(os.path.join(self._places.top, name))
            name = relative_path(folder, self._places.root)
            if name.startswith("../") or not repository.checkout_at(folder):
                continue
            entry = self._entry(tree, name)
            is_submodule = entry.startswith(repository.SUBMODULE_MODE)
            if is_submodule and not _names_in(self._project, tree, f"{trees.IN_SUBMODULES}{name}/"):
                commits[folder] = entry.split()[1]
        return commits

    def _entry(self, tree: str, name: str) -> str:
        """Return the mode and object that a tree has under a name. Empty if it has none."""
        listing = ("--literal-pathspecs", "ls-tree", tree, "--", name)
        if words := trees.run_git(self._project, *listing).split():
            return f"{words[0]} {words[2]}"
        return ""

    def _differences(self, tree: str, submodules: dict[str, str]) -> dict[str, trees.Difference]:
        wanted: dict[str, trees.Difference] = {}
        for difference in trees.differences(self._project, self._base, tree):
            path = self._path(difference.name)
            if difference.new.startswith(repository.SUBMODULE_MODE):
                continue
            if any(is_within(path, folder) for folder in [*submodules, *self._filling.installs]):
                continue
            if difference.is_removed() and self._guarded.kind(difference.name) == "protected":
                continue  # a snapshot lacks an input that was not committed yet
            wanted[path] = difference
        return {**self._removed_from_submodules(wanted), **wanted}

    def _removed_from_submodules(
        self, wanted: dict[str, trees.Difference]
    ) -> dict[str, trees.Difference]:
        """Return what a submodule's commit has and a snapshot lacks, which no base can show."""
        removed = {}
        stored = [path for path in wanted if wanted[path].stored_as.startswith(trees.IN_SUBMODULES)]
        for name in repository.submodules(self._places.top):
            folder = os.path.normpath(os.path.join(self._places.top, name))
            if not any(is_within(path, folder) for path in stored):
                continue
            for path, stamp in self._as_filled.items():
                is_checked_out = stamp.mode and path not in self._filling.origins
                if is_checked_out and is_within(path, folder) and stamp.size <= trees.MAX_FILE:
                    removed[path] = trees.Difference(path, "", "000000 0")
        return removed

    def _remove_additions(self, on_disk: dict[str, Stamp]) -> None:
        for path, stamp in reversed(on_disk.items()):
            if path in self._as_filled or path in self._moved:
                continue
            if stamp == FOLDER:
                with contextlib.suppress(OSError):  # it holds a file that stays
                    os.rmdir(path)
            else:
                os.remove(path)
            self._filling.origins.pop(path, None)

    def _restore(self, path: str) -> None:
        stamp = self._as_filled[path]
        origin = self._filling.origins.get(path)
        self._clear(path)
        if stamp == FOLDER:
            os.mkdir(path)
        elif stamp.target:
            transfer.link(stamp.target, path)
        elif not origin:
            self._restore_from_index(path)
        elif origin.is_unchanged() or not self._restore_from_base(path):
            origin.copy_to(path, self._places)
            # A build's output keeps its age, so that it is made again from any newer source.
            if origin.role == "ignored" and not path.endswith(_COMPILED_FURTHER):
                os.utime(path, ns=(stamp.modified, stamp.modified))
            else:
                touch(path)
        self.note(path)

    def _restore_from_index(self, path: str) -> None:
        if checkout := find_checkout(os.path.dirname(path)):
            repository.run_in_copy(checkout.top, "checkout-index", "--force", "--", path)
            self._settle(path)

    def _restore_from_base(self, path: str) -> bool:
        """Restore a file whose real one has changed since. Return False if the base lacks it."""
        name = relative_path(path, self._places.root)
        if not self._base or name.startswith("../"):
            return False
        for stored_as in (name, trees.IN_SUBMODULES + name, trees.GENERATED + name):
            if entry := self._entry(self._base, stored_as):
                self._write({path: trees.Difference(stored_as, entry, entry)})
                del self._moved[path]
                return True
        return False

    def _write(self, files: dict[str, trees.Difference]) -> None:
        present = {path: file for path, file in files.items() if not file.is_removed()}
        for path in files:
            if path not in present and self._is_inside(path):
                _remove(path)
        for path in present:
            self._clear(path)
        # The files that a snapshot keeps apart have been through none of git's filters.
        apart = {path: file for path, file in present.items() if file.name != file.stored_as}
        self._write_as_stored(apart)
        self._check_out([file for path, file in present.items() if path not in apart])
        links = [path for path, file in present.items() if file.new.startswith(_LINK_MODE)]
        for path, file in present.items():
            if path not in links:
                self._replace_placeholder(path, file.name)
                self._settle(path)
            if file.is_generated() and not path.endswith(_COMPILED_FURTHER):
                os.utime(path, (transfer.LONG_AGO, transfer.LONG_AGO))
        self._filling.turn_links_inward({path: "needed" for path in links if os.path.islink(path)})
        self._filling.finish()
        for path, file in files.items():
            self._moved[path] = Moved(file.new, inventory.stamp(path))

    def _check_out(self, files: list[trees.Difference]) -> None:
        if not files:
            return
        with trees.Draft(self._project) as draft:
            draft.put({file.name: file.new for file in files})
            options = repository.options_for_checkout(self._project.git_dir, self._places.top)
            draft.run_git(*options, "checkout-index", "--all", "--force")

    def _write_as_stored(self, files: dict[str, trees.Difference]) -> None:
        if not files:
            return
        blobs = [file.new.split()[1] for file in files.values()]
        repository.borrow_objects(self._places.top, trees.objects_folder(self._project))
        for (path, file), content in zip(files.items(), git.objects(self._places.top, blobs)):
            if content is None:
                raise KitError(f"the snapshot no longer has {file.name}")
            write_bytes(path, content, int(file.new.split()[0], 8) & 0o777)

    def _replace_placeholder(self, path: str, name: str) -> None:
        """Give a large file its content, of which a tree has none. Raise if it is not to be had."""
        opening = read_bytes(path, _MAX_PLACEHOLDER) or b""
        if stand_in := re.fullmatch(_STAND_IN, opening):
            size, modified = map(int, stand_in.groups())
            for root in self._project.roots():  # the tree may be a lane's
                real = os.path.join(root, name)
                stamp = inventory.stamp(real)
                if stamp and stamp.size == size and stamp.modified == modified:
                    os.remove(path)
                    transfer.copy_file(real, path)
                    return
            raise KitError(
                f"Could not tell: {name} has changed, and the kit kept no copy of it as it was, "
                f"since it was over {trees.MAX_FILE // 10**6} MB and not committed. Put it back as "
                "it was, or ask the person to type /step override REASON."
            )
        current = read_bytes(self._project.path(name), _MAX_PLACEHOLDER)
        if opening.startswith(_LFS_POINTER) and current and not current.startswith(_LFS_POINTER):
            raise KitError(f"Git LFS did not give the earlier content of {name}")

    def _settle(self, path: str) -> None:
        if transfer.is_settings(path):
            transfer.redirect_file(path, self._places)
        touch(path)

    def _is_inside(self, path: str) -> bool:
        return is_within(os.path.realpath(os.path.dirname(path)), self._places.top)

    def _clear(self, path: str) -> None:
        """Make way for a file: real folders above it, and nothing in its place."""
        folder = os.path.dirname(path)
        for parent in reversed(folder_and_parents(folder)):
            is_folder = os.path.isdir(parent) and not os.path.islink(parent)
            if not is_folder and is_within(parent, self._places.top):
                _remove(parent)
                os.mkdir(parent)
        _remove(path)

    def _remove_emptied_folders(self, removed: list[str]) -> None:
        """Remove them as git would. Python would import an empty folder as a package."""
        for path in filter(self._is_inside, removed):
            folder = os.path.dirname(path)
            with contextlib.suppress(OSError):
                while folder != self._places.root:
                    if os.path.lexists(folder):
                        os.rmdir(folder)
                    folder = os.path.dirname(folder)

    def _remove_newer_generated(self, tree: str) -> None:
        """Remove generated source that may hold the new code, unless `tree` is a snapshot."""
        if trees.has_file(self._project, tree, trees.MARKER):
            return
        for stored_as in _names_in(self._project, self._base, trees.GENERATED):
            path = self._path(stored_as.removeprefix(trees.GENERATED))
            origin = self._filling.origins.get(path)
            is_newer = origin and origin.modified > self._built_before * 10**9
            if is_newer and path not in self._moved and self._is_inside(path):
                _remove(path)


def plain_part(project: Project, snapshot: str) -> str:
    """Return a snapshot less what git cannot check out: stand-ins, and the files kept apart."""
    names = trees.stand_ins(project, snapshot)
    for folder in trees.KEPT_APART:
        names += _names_in(project, snapshot, folder)
    with trees.Draft(project) as draft:
        draft.start_from(snapshot)
        draft.put(dict.fromkeys(names, f"0 {'0' * len(snapshot)}"))
        return draft.write()


def as_snapshot(project: Project, commit: str) -> str:
    """Return a commit's tree as a snapshot that keeps no file apart, to be the base of moves."""
    with trees.Draft(project) as draft:
        draft.start_from(commit)
        draft.put({trees.MARKER: f"100644 {trees.store_text(project, '')}"})
        return draft.write()


def _names_in(project: Project, tree: str, folder: str) -> list[str]:
    listing = ("--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", tree, "--", folder)
    return trees.run_git(project, *listing).split("\0")[:-1]


def touch(path: str) -> None:
    """Give a file the present time. The disk's own clock may not have moved since a build."""
    now = time.time_ns()
    os.utime(path, ns=(now, now))


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        room.remove_tree(path)
    elif os.path.lexists(path):
        os.remove(path)
