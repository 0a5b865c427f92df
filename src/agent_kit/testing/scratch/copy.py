"""A scratch copy of the project."""

from __future__ import annotations

import contextlib
import os
import subprocess
from collections.abc import Callable, Iterator

from agent_kit import source
from agent_kit.errors import KitError
from agent_kit.files import write_bytes
from agent_kit.guard.paths import Guarded
from agent_kit.journal import trees
from agent_kit.project import Project, find_checkout, is_within
from agent_kit.testing.scratch import additions, moving, repository, transfer
from agent_kit.testing.scratch.cargo import CargoBuilds
from agent_kit.testing.scratch.environment import Environment, repoint_pnp_files
from agent_kit.testing.scratch.filling import Filling
from agent_kit.testing.scratch.places import Places
from agent_kit.testing.scratch.room import Room, remove_tree
from agent_kit.testing.scratch.working_tree import WorkingTree
from agent_kit.testing.suite import Suite


@contextlib.contextmanager
def explain_failure() -> Iterator[None]:
    """Turn a failure of the disk or of git into "could not tell", with a way on."""
    try:
        yield
    except (OSError, subprocess.CalledProcessError, KitError) as error:
        if str(error).startswith("Could not tell"):
            raise
        raise KitError(
            f"Could not tell: a scratch copy could not be made ({error}). Ask the person to put "
            "that right, or to type /step override REASON."
        ) from None


class ScratchCopy:
    """A copy of the project, outside it. What runs there changes none of the person's files.

    Make one with `whole` or `clean`. It lasts until `close`, or until the process ends.

    root      the project's root in the copy
    left_out  the ignored files for which there was no room, largest first
    """

    def __init__(self, project: Project) -> None:
        with explain_failure():
            self._room = Room(project)
            folder = self._room.make_temporary_folder()
            # Some tools name things after the project's folder.
            top = os.path.normpath(os.path.join(folder, "copy", os.path.basename(project.top())))
            os.makedirs(top)
            self.root = os.path.normpath(os.path.join(top, project.prefix))
            self.left_out: list[str] = []
            self._project = project
            self._places = Places(project, self.root)
            self._filling = Filling(project, self._places)
            self._environment = Environment(project, self._places, folder)

    @classmethod
    def whole(
        cls, project: Project, guarded: Guarded, tree: str, built_before: float = 0.0
    ) -> ScratchCopy:
        """Copy the working tree as it is on the disk, whose snapshot is `tree`.

        Ignored build output that is newer than `built_before` may hold the new code. It is left
        out, unless the snapshot holds it.
        """
        copy = cls(project)
        filling = copy._filling
        with copy._closed_on_failure(), explain_failure():
            WorkingTree(filling, guarded, tree, built_before).add_all()
            for main in additions.with_main_checkout(project)[1:]:
                additions.add_installs(filling, main, with_env_files=False)
            filling.finish()
            copy._finish(guarded, tree, built_before)
        return copy

    @classmethod
    def clean(
        cls,
        project: Project,
        guarded: Guarded,
        commit: str,
        prepare: Callable[[str], None] | None = None,
    ) -> ScratchCopy:
        """Check out what a teammate would get from a commit, with inputs, .env and installs.

        `commit` may also be a snapshot. `prepare` is given the root while only git's files are
        there, and its errors pass unchanged.
        """
        checkout = find_checkout(project.root)
        if not checkout:
            raise KitError("This is not a git repository yet. Run: git init")
        copy = cls(project)
        top = copy._places.top
        with copy._closed_on_failure():
            with explain_failure():
                is_snapshot = trees.run_git(project, "cat-file", "-t", commit).strip() == "tree"
                checked_out = commit
                if is_snapshot:
                    checked_out = moving.plain_part(project, commit)
                    objects = trees.objects_folder(project)
                    repository.check_out_tree(checkout, checked_out, top, objects)
                else:
                    repository.check_out(checkout, commit, top)
                os.makedirs(copy.root, exist_ok=True)
            if prepare:
                prepare(copy.root)
            with explain_failure():
                copy._fill_checkout(guarded, is_snapshot)
                copy._finish(guarded, moving.as_snapshot(project, checked_out), built_before=0)
            if is_snapshot:
                copy.move_to(commit)
        return copy

    def _fill_checkout(self, guarded: Guarded, is_snapshot: bool) -> None:
        filling = self._filling
        projects = additions.with_main_checkout(self._project)
        # A lane may have moved a submodule to a commit that only the lane has.
        tops = [root.removesuffix(os.sep + self._project.prefix) for root in self._project.roots()]
        repository.check_out_submodules(tops, self._places.top)
        additions.turn_checkout_inward(filling, guarded, with_settings=True)
        generated = []
        for project in projects:
            additions.add_inputs(filling, project, guarded)
            additions.add_installs(filling, project, with_env_files=True)
            names = source.generated(project.root)
            if is_snapshot:  # it holds the others
                names = [name for name in names if trees.is_large(project.path(name))]
            generated += additions.add_generated(filling, project, names)
        filling.finish()
        for path in generated:
            if path in filling.origins:
                os.utime(path, (transfer.LONG_AGO, transfer.LONG_AGO))

    def _finish(self, guarded: Guarded, tree: str, built_before: float) -> None:
        self.left_out = [self._project.relative(path) for path in self._filling.left_out]
        self._environment.share_installs(self._filling)
        self._mover = moving.Mover(self._filling, guarded, tree, built_before)
        for path in repoint_pnp_files(self._filling, self._mover.paths()):
            self._mover.note(path)
        self._cargo = CargoBuilds(self._room.state, self._places.top, self._mover)

    @contextlib.contextmanager
    def _closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> ScratchCopy:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the room that the copy takes."""
        self._room.close()

    def move_to(self, tree: str) -> None:
        """Make the copy hold a snapshot or a commit. What runs have changed is taken back."""
        with explain_failure():
            self._mover.move_to(tree)
            self._cargo.remove_programs()

    def write(self, name: str, text: str) -> None:
        """Write a file, such as one with an injected fault. The next move takes it back."""
        path = os.path.realpath(os.path.join(self.root, name))
        if not is_within(path, self._places.top):
            raise KitError(f"Could not tell: {name} is not one of the project's own files.")
        with explain_failure():
            folder = os.path.dirname(path)
            os.makedirs(folder, exist_ok=True)
            mode = 0o666
            if os.path.exists(path):
                mode = os.stat(path).st_mode & 0o777
            write_bytes(path, os.fsencode(text), mode)
            moving.touch(path)
            remove_tree(os.path.join(folder, "__pycache__"))

    def suite(self, command: str, folder: str = ".") -> Suite:
        """Return a command, such as the tests or a demo, ready to run in a folder of the copy."""
        with explain_failure():
            suite = self._environment.suite(command, folder)
        suite.env.update(self._cargo.variables())
        return suite

    def leaks(self) -> list[str]:
        """List the project's real files that Python was seen to load in a run in this copy."""
        names = [self._project.relative(path) for path in self._environment.startup.leaks()]
        return [name for name in names if not name.startswith(".claude/hooks/")]
