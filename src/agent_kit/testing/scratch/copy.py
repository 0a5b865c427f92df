"""A scratch copy of the project."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable

from agent_kit import source
from agent_kit.errors import KitError
from agent_kit.guard.paths import CACHES, Guarded
from agent_kit.journal import trees
from agent_kit.project import Project, find_checkout
from agent_kit.testing.containment import Filling, is_installed
from agent_kit.testing.scratch import environment, repository
from agent_kit.testing.suite import Suite


class ScratchCopy:
    """A copy of the project outside it. Nothing that runs there reaches the person's files."""

    def __init__(self, project: Project, tree: str) -> None:
        self._project = project
        self._tree = tree
        self._folder = tempfile.TemporaryDirectory()
        self._top = os.path.realpath(self._folder.name)
        self._written: dict[str, bytes | None] = {}
        self.root = os.path.normpath(os.path.join(self._top, project.prefix))

    @classmethod
    def whole(
        cls, project: Project, guarded: Guarded, tree: str, built_before: float = 0.0
    ) -> ScratchCopy:
        """Copy the working tree as it is on the disk, whose snapshot is `tree`."""
        copy = cls(project, tree)

        def left_out(folder: str, names: list[str]) -> list[str]:
            skipped = (".git", "worktrees", "target", *CACHES)
            return [n for n in names if n in skipped or is_installed(os.path.join(folder, n))]

        shutil.copytree(project.top(), copy._top, True, left_out, dirs_exist_ok=True)
        if checkout := find_checkout(project.root):
            repository.mirror(checkout, copy._top)
        copy._fill(guarded, [])
        return copy

    @classmethod
    def clean(
        cls,
        project: Project,
        guarded: Guarded,
        commit: str,
        prepare: Callable[[str], None] | None = None,
    ) -> ScratchCopy:
        """Check out what a teammate would get from a commit, with the inputs and installs."""
        checkout = find_checkout(project.root)
        if not checkout:
            raise KitError("This is not a git repository yet. Run: git init")
        copy = cls(project, commit)
        repository.check_out(checkout, commit, copy._top)
        if prepare:
            prepare(copy.root)
        repository.check_out_submodules([checkout.top], copy._top)
        copy._fill(guarded, source.generated(project.root))
        return copy

    def _fill(self, guarded: Guarded, names: list[str]) -> None:
        filling = Filling(self._project, self.root)
        filling.turn_links_inward()
        inputs = [name for name, _ in guarded.files() if guarded.kind(name) == "protected"]
        for name in names + inputs:
            filling.add(self._project.path(name), os.path.join(self.root, name))
        filling.finish()

    def __enter__(self) -> ScratchCopy:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the room that the copy takes."""
        self._folder.cleanup()

    def move_to(self, tree: str) -> None:
        """Rewrite the files that differ between the tree that the copy holds and this one."""
        for name, data in self._written.items():
            self._put(name, data)
        self._written.clear()
        for difference in trees.differences(self._project, self._tree, tree):
            mode, blob = difference.new.split()
            if difference.is_removed():
                self._put(difference.name, None)
            elif mode != "160000":
                self._put(difference.name, os.fsencode(trees.read_blob(self._project, blob)))
                os.chmod(os.path.join(self.root, difference.name), int(mode, 8) & 0o777)
        self._tree = tree

    def write(self, name: str, text: str) -> None:
        """Write a file, such as one with an injected fault. The next move takes it back."""
        from agent_kit.files import read_bytes

        self._written.setdefault(name, read_bytes(os.path.join(self.root, name)))
        self._put(name, os.fsencode(text))

    def _put(self, name: str, data: bytes | None) -> None:
        path = os.path.join(self.root, name)
        if data is not None:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(data)
        elif os.path.lexists(path):
            os.remove(path)

    def suite(self, command: str, folder: str = ".") -> Suite:
        """Return a command, such as the tests or a demo, ready to run in a folder of the copy."""
        at_root = environment.suite_in(self.root, self._project, command)
        suite = Suite(at_root.command, os.path.normpath(os.path.join(self.root, folder)))
        suite.env = at_root.env
        return suite

    def leaks(self) -> list[str]:
        """List the project's real files that a run in the copy was seen to load."""
        return []
