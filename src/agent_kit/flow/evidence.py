"""What the gates judge. The kit gathers it itself, once for each check, and takes no one's word."""

from __future__ import annotations

import os
import re
from functools import cached_property

from agent_kit import git, source, store
from agent_kit.config import Config
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes
from agent_kit.flow import trees
from agent_kit.flow.position import Position
from agent_kit.guard import locks
from agent_kit.guard.paths import Guarded
from agent_kit.plan import Step, TestIndex
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable
    from tempfile import TemporaryDirectory

    from agent_kit.testing.results import Result

LONG_AGO = 10**9


def belongs_to_tests(file: str) -> bool:
    """A test, or a fixture, snapshot or helper of one."""
    from agent_kit.testing import test_files as related

    support = r"(?:^|/)(?:conftest\.py$|tests?/|__tests__/|__snapshots__/|testdata/)"
    return related.is_test(file) or bool(re.search(support, file))


class Evidence:
    """`project` is a lane's worktree, and `step` its step, when it is a lane that is judged."""

    def __init__(
        self, at: Position, project: Project | None = None, step: Step | None = None
    ) -> None:
        self.at, self.run, self.project, self.own_step = at, at.run, project or at.project, step
        self.config = Config(at.project)
        self.locks = locks.read(at.project)[0]
        self.guarded = Guarded(self.project.root, self.config.scope(self.locks))
        self.base = self.run.lanes[step.id]["base"] if step else self.run.base
        self.shown: list[str] = []  # what the gates found, for the person's card
        self.proofs: dict[str, list[str]] = {}  # the same, for each gate that passed
        self._indexed: object = None
        self.scratch: list[TemporaryDirectory[str]] = []

    @property
    def step(self) -> Step:
        if step := self.own_step or self.at.step():
            return step
        raise KitError("No step of PLAN.md is open to work on.")

    @cached_property
    def tree(self) -> str:
        return trees.snapshot(self.project, self.guarded)

    @property
    def head(self) -> str:
        return trees.head(self.project)

    def forget_tree(self) -> None:
        """After the kit itself has changed a file."""
        vars(self).pop("tree", None)

    def changed_code(self, since: str) -> list[str]:
        return trees.changed_code(self.project, since, self.tree)

    def work_since(self, commit: str) -> list[str]:
        """The files that differ from a commit, but for what the user had left uncommitted."""
        project, run = self.project, self.run
        ours = {
            *trees.changed(project, run.first, self.tree),
            *trees.changed(project, run.first_commit, commit),
        }
        return [file for file in trees.changed(project, commit, self.tree) if file in ours]

    @cached_property
    def results(self) -> dict[str, Result]:
        """The whole suite, on the code as it stands."""
        from agent_kit.testing import pending

        if self.own_step:
            return self.in_copy
        covered = pending.untested(self.project)
        run = self.run
        red = {name for name in run.red if run.checks.get(name, [""])[0] != "passed"}
        results = self.run_tests(self.project.root, red if self.at.step_in_hand() else ())
        pending.settle(self.project, covered)
        self.note_checks(results)
        return results

    @cached_property
    def in_copy(self) -> dict[str, Result]:
        """The same in a clean checkout, which imports its own code and lacks what git ignores."""
        return self.run_tests(self.checkout(self.tree))

    def note_checks(self, results: dict[str, Result]) -> None:
        self.run.checks = {
            name: [result.status, result.file]
            for step in self.at.steps
            for name, result in self.tests_of(step, results).items()
        }

    def tests_of(self, step: Step, results: dict[str, Result] | None = None) -> dict[str, Result]:
        results = self.results if results is None else results
        if self._indexed is not results:
            self._indexed = results
            self._index = TestIndex({name: result.file for name, result in results.items()})
        return {name: results[name] for name in self._index.of(step)}

    def run_tests(self, root: str, red: Container[str] = ()) -> dict[str, Result]:
        from agent_kit.testing import command, suite, whole
        from agent_kit.testing.results import WHOLE

        run = whole.run_all(self.at.project, root, red)
        if run.unchecked not in ("", suite.NO_TESTS, command.NOT_FOUND):
            raise KitError(f"Tests not checked: {run.unchecked}.")
        if WHOLE in run.results and run.results[WHOLE].status == "passed":
            raise KitError(
                "The test command ended well, but no test ids ran. It has to be a runner that the "
                "kit can read, or one that prints TAP or writes JUnit XML."
            )
        return run.results

    def with_new_tests(self, tree: str, more: Iterable[str] = ()) -> dict[str, Result]:
        """The results of the tests as they are now, and of any `more` files, on older code."""
        import shutil

        root = self.checkout(tree)
        for file in self.changed_code(tree):
            source, copy = self.project.path(file), os.path.join(root, file)
            if (belongs_to_tests(file) or file in more) and os.path.isfile(source):
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                shutil.copy(source, copy)
        return self.run_tests(root)

    @cached_property
    def on_old_code(self) -> dict[str, Result]:
        return self.with_new_tests(self.run.first)

    def runner(self, command: str, root: str) -> Callable[[int], tuple[int | None, str]]:
        """Something that runs a command in a checkout, within a number of seconds."""
        from agent_kit.testing import process, scratch

        env = scratch.suite_in(root, self.at.project, command).env
        return lambda seconds: process.run(command, root, env, seconds)

    def is_input(self, path: str) -> bool:
        return self.guarded.kind(path) == "protected"

    @cached_property
    def at_start(self) -> dict[str, list[str]]:
        """Each test's status and file before this run changed anything."""
        saved = store.untyped("flow-tests").load(self.project.shared())
        if saved.get("run") != self.run.id or "tests" not in saved:
            same = not self.changed_code(self.run.first)
            results = self.results if same else self.run_tests(self.checkout(self.run.first))
            saved = {
                "run": self.run.id,
                "tests": {n: [r.status, r.file] for n, r in results.items()},
            }
            store.untyped("flow-tests").save(self.project.shared(), saved)
        return dict(saved["tests"])

    def checkout(self, tree: str) -> str:
        """A clean checkout, which lasts as long as this object."""
        import tempfile

        self.scratch.append(tempfile.TemporaryDirectory())
        guarded = Guarded(self.at.project.root, self.guarded.scope)
        root = trees.check_out(self.at.project, tree, self.scratch[-1].name, guarded)
        is_now = self.run.generated and tree in (self.tree, self.head)
        for name, blob in self.run.generated.items():
            copy = os.path.join(root, name)
            if os.path.isdir(os.path.dirname(copy)) and not os.path.lexists(copy):
                data = read_bytes(self.project.path(name)) if is_now else None
                write_bytes(copy, data or os.fsencode(git.run(root, "cat-file", "blob", blob)))
                os.utime(copy, (LONG_AGO, LONG_AGO))  # so that a build makes it again
        return root

    def keep_generated(self) -> dict[str, str]:
        """Older code has to run with the generated source that it had."""
        root = self.project.root
        names = source.generated(root)
        keep = ("hash-object", "-w", "--no-filters", "--")
        return dict(zip(names, git.run(root, *keep, *names).split())) if names else {}

    @cached_property
    def clean_root(self) -> str:
        if not (commit := self.head):
            raise KitError("Nothing is committed yet.")
        return self.checkout(commit)
