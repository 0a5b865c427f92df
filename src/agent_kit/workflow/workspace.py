"""The code as it stands in one worktree, and how it differs from earlier trees."""

from __future__ import annotations

from functools import cached_property

from agent_kit.config import Config
from agent_kit.errors import KitError
from agent_kit.guard import locks
from agent_kit.guard.paths import Guarded
from agent_kit.journal import snapshots, trees
from agent_kit.project import Project
from agent_kit.workflow import checkouts
from agent_kit.workflow.position import Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tempfile import TemporaryDirectory


class Workspace:
    """`project` is another worktree to look at, if not the run's own."""

    def __init__(self, position: Position, project: Project | None = None) -> None:
        self.position = position
        self.run = position.run
        self.project = project or position.project
        self.config = Config(position.project)
        self.locked_files, _ = locks.read(position.project)
        self.guarded = Guarded(self.project.root, self.config.scope(self.locked_files))
        self._scratch_folders: dict[str, TemporaryDirectory[str]] = {}  # by the root in each

    @cached_property
    def tree(self) -> str:
        """The working tree, as it was when this was first asked for."""
        return snapshots.current_tree(self.project, self.guarded)

    def forget_tree(self) -> None:
        """Look again next time, because the kit itself has changed a file."""
        vars(self).pop("tree", None)

    @property
    def head(self) -> str:
        return trees.head(self.project)

    def changed_files(self, since: str) -> list[str]:
        return trees.changed(self.project, since, self.tree)

    def changed_code(self, since: str) -> list[str]:
        return trees.changed_code(self.project, since, self.tree)

    def code_changed_in_run(self) -> list[str]:
        return self.changed_code(self.run.baselines.start_tree)

    def work_since(self, commit: str) -> list[str]:
        """List the files that differ from a commit, less what the user had left uncommitted."""
        baselines = self.run.baselines
        changed_in_run = set(self.changed_files(baselines.start_tree))
        changed_in_run.update(trees.changed(self.project, baselines.start_commit, commit))
        return [file for file in self.changed_files(commit) if file in changed_in_run]

    def has_file(self, tree: str, file: str) -> bool:
        return trees.has_file(self.project, tree, file)

    def is_input(self, path: str) -> bool:
        return self.guarded.kind(path) == "protected"

    def check_out(self, tree: str) -> str:
        """Make a clean checkout that lasts as long as this object, and return its root."""
        root = self.clone(tree)
        self.fill(root, tree)
        return root

    def clone(self, tree: str) -> str:
        """Check out only what git has. Nothing may run there until it has been filled."""
        import tempfile

        folder = tempfile.TemporaryDirectory()
        root = checkouts.clone(self.position.project, tree, folder.name)
        self._scratch_folders[root] = folder
        return root

    def fill(self, root: str, tree: str) -> None:
        """Give a clone of a tree its own copy of whatever else the code needs."""
        main = self.position.project
        large_files = {name: self.project.path(name) for name in trees.stand_ins(main, tree)}
        checkouts.fill(main, root, Guarded(main.root, self.guarded.scope), large_files)
        if generated := self.run.baselines.generated:
            is_current = tree in (self.tree, self.head)
            checkouts.add_generated(self.project, root, generated, is_current)

    def remove_checkout(self, root: str) -> None:
        """Free the room that a checkout takes, with its copies of the inputs."""
        self._scratch_folders.pop(root).cleanup()

    @cached_property
    def head_checkout(self) -> str:
        """The root of a clean checkout of HEAD."""
        commit = self.head
        if not commit:
            raise KitError("Nothing is committed yet.")
        return self.check_out(commit)
