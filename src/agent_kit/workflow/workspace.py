"""The code as it stands in one worktree, and how it differs from earlier trees."""

from __future__ import annotations

import os
from functools import cached_property

from agent_kit import source
from agent_kit.config import Config
from agent_kit.errors import KitError
from agent_kit.guard import locks
from agent_kit.guard.paths import Guarded
from agent_kit.journal import snapshots, trees
from agent_kit.project import Project
from agent_kit.workflow.position import Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agent_kit.testing.scratch import ScratchCopy


class Workspace:
    """`project` is another worktree to look at, if not the run's own."""

    def __init__(self, position: Position, project: Project | None = None) -> None:
        self.position = position
        self.run = position.run
        self.project = project or position.project
        self.config = Config(position.project)
        self.locked_files, _ = locks.read(position.project)
        self.guarded = Guarded(self.project.root, self.config.scope(self.locked_files))
        self.has_just_committed = False  # whether HEAD is this same command's, and safe to amend

    @cached_property
    def tree_on_disk(self) -> str:
        """The working tree, as it was when this was first asked for."""
        return snapshots.current_tree(self.project, self.guarded)

    @cached_property
    def tree(self) -> str:
        """The work that is judged: the working tree, less other people's uncommitted changes."""
        is_main = self.project.root == self.position.project.root
        if not is_main or not self.position.kind.follows_plan or not self.run.baselines.start_tree:
            return self.tree_on_disk
        from agent_kit.workflow import others_work

        entries = others_work.entries_before(self.position, self.tree_on_disk)
        return trees.edited(self.project, self.tree_on_disk, entries)

    def others_code(self) -> list[str]:
        """List the code that `tree` leaves out."""
        return trees.changed_code(self.project, self.tree, self.tree_on_disk)

    def forget_tree(self) -> None:
        """Look again next time, because the kit itself has changed a file."""
        vars(self).pop("tree_on_disk", None)
        vars(self).pop("tree", None)

    @property
    def head(self) -> str:
        return trees.head(self.project)

    def changed_files(self, since: str) -> list[str]:
        """List the files that differ from an earlier tree, less clutter and new inputs."""
        files = trees.changed(self.project, since, self.tree)
        new_inputs = self._new_inputs(since)
        return [file for file in files if file not in new_inputs and not source.is_clutter(file)]

    def _new_inputs(self, since: str) -> set[str]:
        from agent_kit.testing import test_files

        differences = trees.differences(self.project, since, self.tree)
        added = [difference.name for difference in differences if difference.is_added()]
        # A protected folder may also hold source, such as migrations.
        return {file for file in added if self.is_input(file) and not test_files.language_of(file)}

    def changed_code(self, since: str) -> list[str]:
        return source.code_among(self.project.root, self.changed_files(since))

    def code_changed_in_run(self) -> list[str]:
        return self.changed_code(self.run.baselines.start_tree)

    def work_since(self, commit: str) -> list[str]:
        """List the files that differ from a commit, less what the user had left uncommitted."""
        baselines = self.run.baselines
        changed_in_run = {*self.changed_files(baselines.start_tree), *baselines.built_earlier}
        changed_in_run.update(trees.changed(self.project, baselines.start_commit, commit))
        return [file for file in self.changed_files(commit) if file in changed_in_run]

    def has_file(self, tree: str, file: str) -> bool:
        return trees.has_file(self.project, tree, file)

    def is_input(self, path: str) -> bool:
        return self.guarded.kind(path) == "protected"

    def clean_copy(self, tree: str, prepare: Callable[[str], None] | None = None) -> ScratchCopy:
        """Check out what a teammate would get from a commit or a tree, with the inputs."""
        from agent_kit.testing.scratch import ScratchCopy

        main = self.position.project
        copy = ScratchCopy.clean(main, Guarded(main.root, self.guarded.scope), tree, prepare)
        # Source that has come to be ignored during the run may be work that was never committed.
        for difference in trees.differences(self.project, self.run.baselines.start_tree, self.tree):
            path = os.path.join(copy.root, difference.name)
            if difference.is_generated() and difference.is_added() and os.path.isfile(path):
                os.remove(path)
        return copy

    def whole_copy(self, tree: str) -> ScratchCopy:
        """Copy the working tree with all that git ignores, and give it a tree's code."""
        from agent_kit.testing.scratch import ScratchCopy

        built_before = self.run.baselines.started_at if tree != self.tree else 0
        copy = ScratchCopy.whole(self.project, self.guarded, self.tree_on_disk, built_before)
        copy.move_to(tree)
        return copy

    @cached_property
    def head_copy(self) -> ScratchCopy:
        """A clean checkout of HEAD."""
        commit = self.head
        if not commit:
            raise KitError("Nothing is committed yet.")
        return self.clean_copy(commit)
