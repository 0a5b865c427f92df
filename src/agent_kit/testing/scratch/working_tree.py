"""Copy the working tree from the disk: tracked, untracked and ignored files."""

from __future__ import annotations

import os

from agent_kit import source
from agent_kit.guard.paths import CACHES, Guarded
from agent_kit.journal import trees
from agent_kit.project import PRIVATE, Checkout, relative_path
from agent_kit.testing.scratch import kinds, repository, transfer
from agent_kit.testing.scratch.filling import Filling, Origin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.scratch.filling import Role


class WorkingTree:
    """Adds all that is on the disk to a copy, less caches, other worktrees and newer builds."""

    def __init__(self, filling: Filling, guarded: Guarded, tree: str, built_before: float) -> None:
        self._filling = filling
        self._project = filling.project
        self._guarded = guarded
        self._built_before = built_before
        self._roles: dict[str, Role] = {}  # for each real path whose role is not its folder's
        self._links: dict[str, Role] = {}
        self._in_snapshot: set[str] = set()
        if built_before and tree:
            listing = ("ls-tree", "-r", "-z", "--name-only", tree, "--", trees.GENERATED)
            for name in trees.run_git(self._project, *listing).split("\0"):
                self._in_snapshot.add(name.removeprefix(trees.GENERATED))
        self._skipped = {self._project.state, self._project.shared_state}
        for name in (PRIVATE, ".claude/worktrees"):
            self._skipped.add(os.path.normpath(self._project.path(name)))

    def add_all(self) -> None:
        self._add_folder(self._project.top(), self._filling.places.top, "needed", False)
        self._filling.turn_links_inward(self._links)

    def _add_folder(self, folder: str, copy: str, role: Role, is_install: bool) -> None:
        try:
            entries = list(os.scandir(folder))
        except (FileNotFoundError, PermissionError):
            if role == "ignored":
                return
            raise
        checkout = None
        if any(entry.name == ".git" for entry in entries):
            checkout = repository.checkout_at(folder)
        if checkout and self._is_other_worktree(checkout):
            return
        os.makedirs(copy, exist_ok=True)
        if checkout:
            repository.mirror(checkout, copy)
        if checkout and role != "ignored":
            self._note_roles(folder)
            role = "tracked"
        for entry in entries:
            if entry.name != ".git" and entry.path not in self._skipped:
                self._add_entry(entry, f"{copy}{os.sep}{entry.name}", role, is_install)

    def _is_other_worktree(self, checkout: Checkout) -> bool:
        project = self._project
        return checkout.common_dir == project.common_dir and checkout.top != project.top()

    def _note_roles(self, top: str) -> None:
        untracked = kinds.Untracked(top)
        for path in untracked.new:
            self._roles[path] = "needed"
        for path in untracked.ignored:
            self._roles[path] = "ignored"

    def _add_entry(self, entry: os.DirEntry[str], copy: str, role: Role, is_install: bool) -> None:
        # Python would take a cache of the new code for the old, if their size and second agree.
        if entry.name in CACHES:
            return
        role = self._roles.get(entry.path, role)
        if not self._project.git_dir and source.is_usually_ignored(entry.name):
            role = "ignored"
        if role != "tracked" and self._is_input(entry.path):
            role = "input"
        if role in ("needed", "ignored") and not is_install:
            if kinds.is_shared_install(entry.path):
                self._filling.installs[copy] = os.path.realpath(entry.path)
                return
            is_install = kinds.is_copied_install(entry.path)
            if role == "ignored" and kinds.is_cache(entry):
                return
        if entry.is_symlink():
            os.symlink(os.readlink(entry.path), copy, entry.is_dir())
            self._links[copy] = role
        elif entry.is_dir():
            self._add_folder(entry.path, copy, role, is_install)
        elif entry.is_file():
            self._add_file(entry.path, copy, role, is_install)

    def _add_file(self, path: str, copy: str, role: Role, is_install: bool) -> None:
        if role == "tracked" and transfer.is_settings(path) and self._is_input(path):
            role = "input"
        try:
            origin = Origin(path, role)
        except FileNotFoundError:
            return  # a running program has just removed it
        if not origin.size and not os.path.isfile(path):
            return  # a sandbox has mounted a device over it
        if role != "ignored" or is_install or not self._may_hold_new_code(origin):
            self._filling.add_file(origin, copy)

    def _may_hold_new_code(self, origin: Origin) -> bool:
        if not self._built_before or origin.modified <= self._built_before * 10**9:
            return False
        name = self._name(origin.path)
        return name not in self._in_snapshot and kinds.may_be_built(name)

    def _is_input(self, path: str) -> bool:
        if not self._guarded.scope["protected"]:
            return False
        name = self._name(path)
        return not name.startswith("../") and self._guarded.kind(name) == "protected"

    def _name(self, path: str) -> str:
        name = path.removeprefix(self._project.root + os.sep)
        if name == path:
            return relative_path(path, self._project.root)
        return name.replace(os.sep, "/")
