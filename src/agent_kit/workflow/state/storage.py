"""Load and save runs. Every worktree shares them."""

from __future__ import annotations

import marshal

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.state.stored_form import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.state.stored_form import StoredRun

# The hooks call on a workflow only while the first of these exists.
RUNNING: store.StateFile[StoredRun] = store.StateFile("flow")
BACKUP: store.StateFile[StoredRun] = store.StateFile("flow-backup")
LAST_ENDED: store.StateFile[StoredRun] = store.StateFile("flow-last")
LAST_DAY: store.StateFile[StoredRun] = store.StateFile("flow-last-day")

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


def load_running(project: Project) -> Run | None:
    run = load(project, RUNNING)
    if not run and project.has_workflow():
        run = load(project, BACKUP)
    if run and run.ended:
        return None  # only its report is left to show
    return run


def load(project: Project, file: store.StateFile[StoredRun]) -> Run | None:
    return decode(file.load(project.shared()))


def save(project: Project, run: Run) -> None:
    """Store a run. The caller holds `lock`."""
    shared = project.shared()
    stored = encode(run)
    if not run.ended:
        BACKUP.save(shared, stored)
        RUNNING.save(shared, stored)
        return
    LAST_ENDED.save(shared, stored)
    if run.is_build_day:
        LAST_DAY.save(shared, stored)
    if run.report:
        RUNNING.save(shared, stored)  # until `take_report`
    elif project.has_workflow():
        RUNNING.remove(shared)


def take_report(project: Project) -> str:
    """Return the closing report that the person has not seen, once. The caller holds `lock`."""
    if not project.has_workflow():
        return ""
    run = load(project, RUNNING)
    RUNNING.remove(project.shared())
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
