"""Load and save runs. Each is kept in the state of the worktree that it runs in."""

from __future__ import annotations

import marshal
import os

from agent_kit import open_runs, store
from agent_kit.errors import KitError
from agent_kit.open_runs import RUNNING
from agent_kit.project import Project
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.state.stored_form import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.state.stored_form import StoredRun

BACKUP: store.StateFile[StoredRun] = store.StateFile("flow-backup")
LAST_ENDED: store.StateFile[StoredRun] = store.StateFile("flow-last")
LAST_DAY: store.StateFile[StoredRun] = store.StateFile("flow-last-day")  # in the shared state

MOVED_ON = "The workflow moved on while this ran. Run it again."
_LOST = (
    "The running workflow's record and its backup are both damaged, so it has ended. Every file "
    "stays as it is. /step or /next starts another."
)
_MUST_NOT_MOVE = ("id", "workflow", "phase", "paused")
_MERGED_BY_ENTRY = ("lanes", "approved")


def lock(project: Project) -> store.Lock:
    """Return the lock to hold from loading a run until saving it."""
    return store.Lock(project.shared(), "workflow")


def home_of(project: Project, run: Run) -> Project:
    """Return the project as seen from the worktree that a run belongs to."""
    if project.root == run.root:
        return project
    return Project(run.root, project.home)


def load_running(project: Project) -> Run | None:
    holder = open_runs.holder_in_force(project)
    if not holder:
        return None
    run = load(holder, RUNNING) or load(holder, BACKUP)
    if run and run.ended:
        return None  # only its report is left to show
    return run


def running_anywhere(project: Project) -> list[Run]:
    runs = [load(holder, RUNNING) for holder in open_runs.holders(project)]
    return [run for run in runs if run and not run.ended]


def load(project: Project, file: store.StateFile[StoredRun]) -> Run | None:
    return decode(file.load(project))


def last_day(project: Project) -> Run | None:
    return load(project.shared(), LAST_DAY)


def saved_at(project: Project) -> float:
    """Return when the run in force was last stored."""
    return os.path.getmtime(RUNNING.path(open_runs.holder_in_force(project) or project))


def save(project: Project, run: Run) -> None:
    """Store a run. The caller holds `lock`."""
    home = home_of(project, run)
    _move_to_its_worktree(home.shared())
    stored = encode(run)
    if not run.ended:
        BACKUP.save(home, stored)
        RUNNING.save(home, stored)
        return
    LAST_ENDED.save(home, stored)
    if run.is_build_day:
        LAST_DAY.save(home.shared(), stored)
    if run.report:
        RUNNING.save(home, stored)  # until `take_report`
    elif os.path.exists(RUNNING.path(home)):
        RUNNING.remove(home)


def _move_to_its_worktree(shared: Project) -> None:
    """Move a run that an earlier kit has left in the main worktree's state."""
    if len(shared.roots()) == 1 or not (run := load(shared, RUNNING)):
        return
    home = Project(run.root, shared.home)
    if home.state != shared.state:
        for file in (BACKUP, RUNNING):
            file.save(home, encode(run))
        RUNNING.remove(shared)


def take_report(project: Project, session: str) -> str:
    """Return a session's closing report, once. The caller holds `lock`, and has found no run."""
    holder = open_runs.holder_in_force(project)
    if not holder:
        return ""
    run = load(holder, RUNNING)
    if run and run.session not in ("", session):
        return ""
    RUNNING.remove(holder)
    if not run:
        return _LOST
    return run.report


def snapshot(run: Run) -> StoredRun:
    """Return a copy of a run that later changes do not reach."""
    return dict(marshal.loads(marshal.dumps(encode(run))))  # several times quicker than deepcopy


def has_changed(run: Run, before: StoredRun) -> bool:
    return encode(run) != before


def merge(before: StoredRun, ours: Run, stored: Run | None) -> Run:
    """Return the stored run, with the changes that were made to `ours` since its snapshot."""
    if not stored:
        raise KitError(MOVED_ON)
    latest = encode(stored)
    if any(latest[key] != before[key] for key in _MUST_NOT_MOVE):
        raise KitError(MOVED_ON)
    changed = encode(ours)
    merged = _apply_changes(before, changed, latest)
    for key in _MERGED_BY_ENTRY:
        merged[key] = _apply_changes(before[key], changed[key], latest[key])
    run = decode(merged)
    if not run:
        raise ValueError("the workflow's state has the wrong shape")
    return run


def _apply_changes(before: StoredRun, after: StoredRun, target: StoredRun) -> StoredRun:
    """Return `target` with the entries that were added, changed or removed from before to after."""
    merged = {key: value for key, value in target.items() if key in after or key not in before}
    for key, value in after.items():
        if key not in before or value != before[key]:
            merged[key] = value
    return merged
