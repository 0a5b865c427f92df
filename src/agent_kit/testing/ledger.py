"""Results by the snapshot that they were gathered on, so that what is known is not run again."""

from __future__ import annotations

import glob
import json
import os
import time
import zlib

from agent_kit import source, store
from agent_kit.errors import KitError
from agent_kit.files import write_bytes
from agent_kit.journal import trees
from agent_kit.journal.snapshots import Snapshot
from agent_kit.project import Project
from agent_kit.testing import test_files
from agent_kit.testing.results import Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from agent_kit.testing.suites import ProjectSuite

FOLDER = "test-runs"
MAX_RUNS = 30  # of each suite
FRESH_SECONDS = 3600  # the clock and the machine change too, and a test may depend on them
_INSTALLS = ("node_modules", "vendor", "*venv/lib/*/site-packages", "*venv/Lib/site-packages")


class KnownRun:
    """What one run showed, and on what."""

    def __init__(self, snapshot: Snapshot, results: dict[str, Result]) -> None:
        self.snapshot = snapshot
        self.results = results
        self.after = snapshot  # as the run left it
        self.artefacts: list[str] = []  # the files that the run wrote
        self.is_whole = False
        self.whole_files: list[str] = []  # otherwise, the files of which every test was run
        self.seconds = 0.0
        self.installs = ""  # a stamp of the installed dependencies
        self.at = time.time()
        # Of a run in a scratch copy, which keeps only the results that its control bore out:
        self.is_from_copy = False
        self.doubts: dict[str, str] = {}  # why each of the others is not known
        self.absent: list[str] = []  # tests that were asked for, and have no result there
        self.judged_from = ""  # the working tree that the control was run for
        self.is_unreached = False  # no test there was seen to load the code, so only passes count
        self.own_code: list[str] = []  # the changed files for which it was seen to load its own


class Ledger:
    """One suite's latest runs."""

    def __init__(self, project: Project, suite: ProjectSuite) -> None:
        self.project = project
        self.suite = suite
        self._prefix = f"{zlib.crc32(ascii(str(suite)).encode()):08x}-"
        self._loaded: dict[str, KnownRun | None] = {}

    def add(self, run: KnownRun) -> None:
        run.installs = self.installs()
        folder = store.state_path(self.project, FOLDER)
        os.makedirs(folder, 0o700, exist_ok=True)
        stored = {
            **vars(run),
            "snapshot": vars(run.snapshot),
            "after": vars(run.after),
            "results": {test_id: result.to_row() for test_id, result in run.results.items()},
        }
        write_bytes(f"{folder}/{self._prefix}{time.time_ns()}.json", json.dumps(stored).encode())
        for path in self._paths()[MAX_RUNS:]:
            _remove(path)

    def add_real(self, run: KnownRun, after: Snapshot, rewritten: Collection[str]) -> list[str]:
        """Add a run in the real tree, and return the work that changed while it ran.

        If there is any, other than what runs are known to have `rewritten`, it is not added.
        """
        written = self.differing(run.snapshot, after)
        if written is None:
            return []
        work = sorted(name for name in written if self._is_work(name, run.snapshot, after))
        if set(work).issubset(rewritten):
            run.after = after
            run.artefacts = sorted(written.difference(work))
            self.add(run)
        return work

    def forget_failures_on(self, snapshot: Snapshot) -> None:
        """Drop the failing runs on this code, for when something outside the files has changed."""
        for path in self._paths():
            run = self._load(path)
            has_failed = run and any(result.status == "failed" for result in run.results.values())
            if run and has_failed and run.after.tree == snapshot.tree:
                _remove(path)

    def runs(self) -> Iterator[KnownRun]:
        """Yield the runs made with the dependencies that are installed now, newest first."""
        installs = self.installs()
        for path in self._paths():
            run = self._load(path)
            if run and run.installs == installs:
                yield run

    def whole_run_on(self, snapshot: Snapshot) -> KnownRun | None:
        """Return a recent run of the whole suite, in the real tree, on this same code."""
        return next(self._real_runs_on(snapshot, whole_only=True), None)

    def run_on(self, snapshot: Snapshot) -> KnownRun | None:
        """Return that, or else a run of part of the suite."""
        partial_runs = self._real_runs_on(snapshot, whole_only=False)
        return self.whole_run_on(snapshot) or next(partial_runs, None)

    def _real_runs_on(self, snapshot: Snapshot, whole_only: bool) -> Iterator[KnownRun]:
        for run in self.runs():
            if run.at < time.time() - FRESH_SECONDS:
                return
            is_wanted = not run.is_from_copy and (run.is_whole or not whole_only)
            if is_wanted and self._is_same_code(run.after, snapshot):
                yield run

    def installs(self) -> str:
        """Return a stamp that changes when a package is installed or removed."""
        folders = {self.project.root, self.project.path(self.suite.folder)}
        patterns = [f"{glob.escape(folder)}/{name}" for folder in folders for name in _INSTALLS]
        patterns += [pattern.replace("/*venv/", "/.venv/") for pattern in patterns]
        names = []
        for path in {path for pattern in patterns for path in glob.glob(pattern)}:
            if os.path.isdir(path):  # a runner keeps its caches in hidden folders there
                names += [name for name in os.listdir(path) if not name.startswith((".", "__py"))]
        return f"{zlib.crc32(ascii(sorted(names)).encode()):08x}"

    def differing(self, one: Snapshot, other: Snapshot) -> set[str] | None:
        """Return the files that differ. None if the inputs do, or a tree has been pruned."""
        if one.inputs != other.inputs or bool(one.tree) != bool(other.tree):
            return None
        try:
            differences = trees.differences(self.project, one.tree, other.tree)
        except KitError:
            return None
        names = {name for name, _ in one.others.items() ^ other.others.items()}
        return names.union(difference.name for difference in differences)

    def _is_same_code(self, one: Snapshot, other: Snapshot) -> bool:
        names = self.differing(one, other)
        return names is not None and not source.code_among(self.project.root, sorted(names))

    def _is_work(self, name: str, before: Snapshot, after: Snapshot) -> bool:
        """Tell whether a file that changed during a run is source or committed, and no artefact."""
        is_source = bool(test_files.language_of(name))
        if not before.tree or not source.is_code(name):
            return is_source
        if is_source:
            return any(
                trees.has_file(self.project, tree, name) for tree in (before.tree, after.tree)
            )
        return trees.has_file(self.project, "HEAD", name)

    def _paths(self) -> list[str]:
        pattern = f"{glob.escape(self.project.state)}/{FOLDER}/{self._prefix}*.json"
        return sorted(glob.glob(pattern), reverse=True)

    def _load(self, path: str) -> KnownRun | None:
        if path not in self._loaded:
            self._loaded[path] = _read(path)
        return self._loaded[path]


def _read(path: str) -> KnownRun | None:
    """Return a stored run. None if it is damaged, gone, or from a kit that stored other fields."""
    try:
        with open(path, "rb") as file:
            stored = json.load(file)
        results = {test_id: Result.from_row(row) for test_id, row in stored["results"].items()}
        run = KnownRun(Snapshot(**stored["snapshot"]), results)
        run.after = Snapshot(**stored["after"])
        for field in vars(run).keys() - {"snapshot", "after", "results"}:
            setattr(run, field, type(getattr(run, field))(stored[field]))
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return None
    return run


def _remove(path: str) -> None:
    try:
        os.remove(path)
    except FileNotFoundError:
        return  # another process has just done so
