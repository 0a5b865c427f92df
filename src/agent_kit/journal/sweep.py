"""Take a checkpoint, and record each change since the last one and who made it."""

from __future__ import annotations

import os
import time

from agent_kit.guard.paths import Guarded
from agent_kit.journal import checkpoint, copies, coverage, records, repository
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.records import SIZE
from agent_kit.journal.scan import Scan
from agent_kit.journal.state import WATCH
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agent_kit.guard.paths import Scope
    from agent_kit.journal.records import Change
    from agent_kit.journal.state import WatchState


class Sweep:
    """The caller holds the lock on `state`, and may set these before `run`.

    only      the paths to look at, where no others can have been written
    at_risk   files to cover from now on and copy first, since a call is about to destroy them
    expected  guarded paths whose change needs no mention
    session   whose turn it is, if no call is running
    call_id   the call that has just ended
    is_undo   whether undo has made the changes
    """

    def __init__(self, project: Project, state: WatchState, scope: Scope) -> None:
        self.project = project
        self.state = state
        self.guarded = Guarded(project.root, scope)
        self.only: list[str] | None = None
        self.at_risk: list[str] = []
        self.expected: Iterable[str] = ()
        self.session = ""
        self.call_id = ""
        self.is_undo = False

    def run(self) -> Checkpoint:
        project = self.project
        if not os.path.isdir(copies.path(project, "")):
            copies.make_folder(project)
        old = self._last_checkpoint()
        scan = self._scan(old or Checkpoint(project, self.guarded.scope))
        new = scan.new
        if old and "scope" not in self.state:
            self.state["rescued"] = True
        self.state["scope"] = new.scope
        _note_uncommitted(scan)
        if not old:
            self._begin_afresh(new)
        elif vars(new) != vars(old):
            self._record(old, new, _compare(old, new, scan.suspects))
            # Last of all, so that after a kill the next sweep finds the same changes again.
            new.save()
        self._tidy(scan)
        return new

    def _has_released_state(self) -> bool:
        return any(os.path.exists(f"{self.project.state}/{name}") for name in ("watched", "copies"))

    def _last_checkpoint(self) -> Checkpoint | None:
        if self._has_released_state():
            from agent_kit.journal import released

            if snapshot := released.take_over(self.project, self.state):
                return snapshot
        return checkpoint.load(self.project)

    def _scan(self, old: Checkpoint) -> Scan:
        scan = Scan(self.project, self.guarded, old)
        if self.only is None or not old.surveyed_at:
            scan.look_everywhere()
        if names := [*(self.only or ()), *self.at_risk]:
            scan.look_at(names)
        if scan.uncopied:
            from agent_kit.journal import copying

            copying.copy_files(scan, {*self.at_risk, *(self.only or ())})
        return scan

    def _begin_afresh(self, new: Checkpoint) -> None:
        from agent_kit.journal import pruning

        if pruning.rescue(self.project, self.state, new):
            self.state["rescued"] = True
        WATCH.save(self.project, self.state)
        new.save()

    def _record(self, old: Checkpoint, new: Checkpoint, changes: dict[str, Change]) -> None:
        if changes or repository.has_changed(old.git, new.git):
            from agent_kit.journal.recording import Recording

            recording = Recording(self.state, old, new, changes)
            recording.is_undo = self.is_undo
            recording.log(self.guarded, self.session, self.call_id, self.expected)

    def _tidy(self, scan: Scan) -> None:
        if scan.new.committed.key != scan.old.committed.key:
            scan.new.committed.remove_others()
        if self._has_released_state():
            from agent_kit.journal import released

            released.finish(self.project)
        is_due = time.time() > scan.new.pruned_at + 86400
        if is_due or scan.new.earlier_bytes > copies.MAX_EARLIER:
            from agent_kit.journal import pruning

            pruning.prune(self.project, self.state, scan.new)


def catch_up(project: Project, state: WatchState, expected: Iterable[str] = ()) -> None:
    """Sweep with the scope that is in force, if the journal has begun."""
    if scope := scope_on_record(project, state):
        sweep = Sweep(project, state, scope)
        sweep.expected = expected
        sweep.run()


def scope_on_record(project: Project, state: WatchState) -> Scope | None:
    """Return the scope of the last sweep. The checkpoint has it too, should the state be lost."""
    if "scope" in state:
        return state["scope"]
    last = checkpoint.load(project)
    return last.scope if last else None


def _compare(old: Checkpoint, new: Checkpoint, names: set[str]) -> dict[str, Change]:
    """Return the changes. A path that has only now come to be covered has not changed."""
    guarded_before = Guarded(old.project.root, old.scope)
    changes: dict[str, Change] = {}
    for name in names - {""}:
        before = old.get(name)
        after = new.get(name)
        if before == after or records.is_same(old.project, before, after):
            continue
        if old.is_guarded_only and not guarded_before.rule(name):
            continue
        if before and after and after[SIZE] > before[SIZE] and _is_ignored_log(name, new):
            new.earlier_bytes += before[SIZE] if records.copy_of(before) else 0  # to be pruned
        elif before or old.has_looked_at(name):
            changes[name] = (before, after)
    return dict(sorted(changes.items()))


def _is_ignored_log(name: str, checkpoint: Checkpoint) -> bool:
    """A server may be writing to one all the time, and undo must not take it away."""
    return name in checkpoint.ignored and coverage.is_log(name)


def _note_uncommitted(scan: Scan) -> None:
    """Note which files hold uncommitted work. What no change explains is not the agent's."""
    new = scan.new
    names = {name for name in scan.suspects if name not in scan.old.files}
    for name in names | scan.judged:
        record = new.files.get(name)
        is_listed_folder = records.is_folder(record) and name not in new.skipped
        if not record or name in scan.clean or is_listed_folder or records.blob_of(record):
            new.owners.pop(name, None)
        else:
            new.owners.setdefault(name, "other")
