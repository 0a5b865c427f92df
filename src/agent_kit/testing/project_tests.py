"""All of a project's suites, and what every run of them needs."""

from __future__ import annotations

from functools import cached_property

from agent_kit.config import Config
from agent_kit.guard import locks
from agent_kit.guard.paths import Guarded
from agent_kit.journal import snapshots
from agent_kit.project import Project
from agent_kit.testing import history, stale_builds, suites, untested_edits
from agent_kit.testing.door import Door
from agent_kit.testing.ownership import Ownership
from agent_kit.testing.state import history_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agent_kit.clients import Event
    from agent_kit.journal.snapshots import Snapshot
    from agent_kit.testing.bench import Bench
    from agent_kit.testing.history import Record
    from agent_kit.testing.suites import ProjectSuite
    from agent_kit.testing.untested_edits import Stamps


class ProjectTests:
    """With an event, its runs are automatic ones from a hook."""

    def __init__(self, project: Project, config: Config, event: Event | None = None) -> None:
        self.project = project
        self.config = config
        self.door = Door(project, config, event)
        self.suites = suites.find(project, config)
        self.locks, _ = locks.read(project)
        self.guarded = Guarded(project.root, config.scope(self.locks))
        self.run_seconds: float | None = None  # the limit for each further run

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.project, self.suites)

    def snapshot(self) -> Snapshot:
        return snapshots.take(self.project, self.guarded)

    def bench(self, now: Snapshot) -> Bench:
        """Return a place to run older code. Imported late: most runs need none."""
        from agent_kit.testing.bench import Bench

        bench = Bench(self.project, self.guarded, self.door, now)
        bench.run_seconds = self.run_seconds
        return bench

    def records_of(self, suite: ProjectSuite) -> dict[str, Record]:
        return history.read_records(history_file(suite.state_name).load(self.project))

    def locked_files_of(self, suite: ProjectSuite) -> list[str]:
        """Return the locked tests that a suite has to run. One that none owns falls to them all."""
        owners = {file: self.ownership.candidates(file) or self.suites for file in self.locks}
        return sorted(file for file in owners if suite in owners[file])

    def mark_tested(self, edits: Stamps, covered: dict[ProjectSuite, list[str] | None]) -> None:
        """Mark the edits that a suite has covered, unless another that may own them has not run."""
        tested = {}
        for file, stamp in edits.items():
            lists = [covered.get(suite) for suite in self.ownership.candidates(file)]
            if None not in lists and any(file in (files or ()) for files in lists):
                tested[file] = stamp
        for file in stale_builds.describe(self.project, list(tested)):
            del tested[file]
        untested_edits.mark_tested(self.project, tested)

    def unowned(self, files: Iterable[str]) -> list[str]:
        """Return the files that no suite's result speaks for."""
        tested = {
            suite: {record.file for record in self.records_of(suite).values()}
            for suite in self.suites
        }
        return [file for file in files if not self._owners(file, tested)]

    def _owners(self, file: str, tested: dict[ProjectSuite, set[str]]) -> list[ProjectSuite]:
        candidates = self.ownership.candidates(file)
        return [suite for suite in candidates if self.ownership.reaches(suite, file, tested[suite])]
