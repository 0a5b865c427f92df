"""A run as it is stored: format 1, one flat JSON object.

A worktree may be switched to a branch that has an earlier kit, which reads this. So a key here
keeps its name and shape, whatever its field is called.
"""

from __future__ import annotations

from agent_kit.errors import KitError
from agent_kit.store import NUMBER, fits
from agent_kit.workflow.state.decisions import Failure
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.state.steps import Interruption

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agent_kit.store import Shape

    StoredRun = dict[str, Any]

FORMAT = 1
_NAMES = [str]
_TEXTS = {str: str}
_NONE = type(None)
_LANE = {"paths": _NAMES, "tests": _NAMES, "owner": str, "agent": str, "root": str}
_CARD = {
    "decision": str,
    "card": _NAMES,
    "texts": _TEXTS,
    "tree": str,
    "advances": bool,
    "shown": bool,
}
_REVIEW = {"tree": str, "verdict": str, "blockers": _NAMES, "round": int}
_MEASUREMENT = {"name": str, "value": str, "threshold": str, "is_met": bool}

# Each key, the field of a Run that it holds, and its shape.
FIELDS: dict[str, tuple[str, Shape]] = {
    "id": ("id", str),
    "workflow": ("workflow", str),
    "phase": ("phase", str),
    "root": ("root", str),
    "build_day": ("is_build_day", bool),
    "session": ("session", str),
    "earlier_sessions": ("earlier_sessions", _NAMES),
    "request": ("request", str),
    "modes": ("modes", _NAMES),
    "allow": ("commands_allowed", bool),
    "ended": ("ended", str),
    "report": ("report", str),
    "notices": ("notices", _NAMES),
    "left": ("documents_at_end", dict),
    "started": ("times.started_at", NUMBER),
    "paused": ("times.paused_at", NUMBER),
    "demo": ("times.demo_at", NUMBER),
    "building": ("times.building_since", NUMBER),
    "last_done": ("times.last_step_at", NUMBER),
    "untimed": ("times.untimed_seconds", NUMBER),
    "extension": ("times.extension_seconds", NUMBER),
    "freeze_announced": ("times.is_freeze_announced", bool),
    "last_call": ("times.last_call_at", NUMBER),
    "checked_in": ("times.checked_in_at", NUMBER),
    "passed_at_checkin": ("times.passed_at_check_in", int),
    "earlier": ("steps.ticked_at_start", _NAMES),
    "titles": ("steps.titles", _TEXTS),
    "only": ("steps.chosen", str),
    "done": ("steps.done", {str: int}),
    "built": ("steps.ever_done", _NAMES),
    "waived": ("steps.waived", _NAMES),
    "earned": ("steps.minutes_earned", int),
    "begun_early": ("steps.begun_early", _NAMES),
    "out_of_time": ("steps.out_of_time", _NAMES),
    "brought_back": ("steps.brought_back", _NAMES),
    "preferred": ("steps.preferred", str),
    "taken_over": ("steps.taken_over", _NAMES),
    "lesser_proofs": ("steps.lesser_proofs", _TEXTS),
    "lanes": ("lanes.open", {str: _LANE}),
    "merged": ("lanes.merged", str),
    "queued": ("lanes.queued", _TEXTS),
    "outer": ("change.interrupted", ([str, str], _NONE)),
    "changes": ("change.count", int),
    "last_change": ("change.text", str),
    "touched": ("change.touched", _NAMES),
    "approved": ("approvals.approved", _TEXTS),
    "carried": ("approvals.carried", _NAMES),
    "pending": ("approvals.pending", (_CARD, _NONE)),
    "question": ("approvals.question", str),
    "failed": ("gates.last_failure", ([str, str, int], _NONE)),
    "overrides": ("gates.overrides", [{"gate": str, "place": str, "reason": str}]),
    "proofs": ("gates.proofs", {str: _NAMES}),
    "first": ("baselines.start_tree", str),
    "first_commit": ("baselines.start_commit", str),
    "base": ("baselines.step_tree", str),
    "reviewed": ("baselines.reviewed_tree", str),
    "stubbed": ("baselines.stub_trees", _NAMES),
    "good": ("baselines.last_good_commit", str),
    "generated": ("baselines.generated", _TEXTS),
    "stale_builds": ("baselines.stale_builds", _NAMES),
    "first_at": ("baselines.started_at", NUMBER),
    "first_suites": ("baselines.suites", _NAMES),
    "built_earlier": ("baselines.built_earlier", _NAMES),
    "acceptance": ("acceptance.files", _NAMES),
    "locked": ("acceptance.is_locked", bool),
    "red": ("acceptance.seen_red", _TEXTS),
    "checks": ("acceptance.latest", {str: [str, str]}),
    "examples": ("acceptance.examples", dict),
    "reviewing": ("reviews.in_progress", dict),
    "review": ("reviews.latest", (_REVIEW, _NONE)),
    "notes": ("notes.by_kind", {str: [_NAMES]}),
    "ran": ("notes.commands", dict),
    "unread": ("reviews.unread_tree", str),
    "reading_unknown": ("reviews.is_reading_unknown", bool),
    "noted_step": ("notes.open_step", str),
    "demo_output": ("demo.latest_output", str),
    "measurements": ("demo.measurements", {str: _MEASUREMENT}),
    "measured_at": ("demo.measured_commits", _TEXTS),
    "reported_stand_ins": ("demo.reported_stand_ins", {str: _NAMES}),
    "stand_ins": ("demo.stand_ins", _NAMES),
}
_REQUIRED = ("format", "workflow", "phase", "root")
# A field that may be None is stored as an empty one of these.
_EMPTY: dict[str, type] = {"outer": list, "failed": list, "pending": dict, "review": dict}
# These records are stored as a list of their fields.
_ROWS = {"outer": Interruption, "failed": Failure}


def decode(stored: StoredRun) -> Run | None:
    """Return the run. Its fields belong together, so one that is damaged spoils them all."""
    version = stored.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise KitError("This workflow was started by a newer kit. Run agent-starter update.")
    if version != FORMAT or not all(stored.get(key) for key in _REQUIRED):
        return None
    # Earlier kits had no "build_day", and gave only a build day a demo time.
    run = Run("", "", "", is_build_day=bool(stored.get("demo")))
    for key, (field, shape) in FIELDS.items():
        if key not in stored:
            continue
        value = stored[key]
        if key in _EMPTY and value == _EMPTY[key]():
            value = None
        if not fits(value, shape):
            return None
        if key in _ROWS and value:
            value = _ROWS[key](*value)
        record, name = _locate(run, field)
        setattr(record, name, value)
    return run


def encode(run: Run) -> StoredRun:
    """Return the run as JSON values. They share its lists and dicts."""
    stored: StoredRun = {"format": FORMAT}
    for key, (field, _) in FIELDS.items():
        record, name = _locate(run, field)
        value = getattr(record, name)
        if value is None:
            value = _EMPTY[key]()
        elif isinstance(value, Interruption):
            value = [value.workflow, value.phase]
        elif isinstance(value, Failure):
            value = [value.gate, value.text, value.count]
        stored[key] = value
    return stored


def _locate(run: Run, field: str) -> tuple[object, str]:
    """Return the record that has a field such as "times.demo_at", and the field's own name."""
    record, _, name = field.rpartition(".")
    if record:
        return getattr(run, record), name
    return run, name
