"""A lane writes only what its step owns."""

from __future__ import annotations

import os

from agent_kit.clients import Event
from agent_kit.guard.finding import Finding
from agent_kit.guard.paths import CACHES, covers
from agent_kit.project import Project, is_within, relative_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.state.steps import Lane

# Every lane would change these, so they belong to the integrator.
_SHARED_FILES = (
    "PLAN.md",
    "NOTES.md",
    "DECISIONS.md",
    "PROMPT.md",
    "package-lock.json",
    "pnpm-lock.yaml",
    "go.sum",
)


def owns(lane: Lane, relative: str) -> bool:
    name = relative.rpartition("/")[2]
    if name in _SHARED_FILES or name.endswith((".lock", ".lockb")):
        return False
    return any(covers(path, relative) for path in lane["paths"] + lane["tests"])


def lane_of_agent(lanes: dict[str, Lane], agent: str) -> str:
    """Return the id of the lane that an agent builds. Empty if there is none."""
    for lane_id, lane in lanes.items():
        if agent and lane["agent"] == agent:
            return lane_id
    return ""


def lane_at(lanes: dict[str, Lane], path: str) -> str:
    """Return the id of the lane whose worktree holds a path. Empty if there is none."""
    for lane_id, lane in lanes.items():
        if lane["root"] and is_within(path, lane["root"]):
            return lane_id
    return ""


def judge(event: Event, project: Project, lanes: dict[str, Lane], finding: Finding) -> None:
    """Refuse a write from a lane, or into one, that is outside the lane's paths."""
    callers_lane = lane_of_agent(lanes, event.agent) or lane_at(lanes, os.path.realpath(event.cwd))
    roots = project.roots()
    for path in finding.writes:
        lane_id = callers_lane or lane_at(lanes, path)
        is_in_project = any(is_within(path, root) for root in roots)
        is_cache = any(part in CACHES for part in path.split(os.sep))
        if lane_id and is_in_project and not is_cache:
            _judge_write(path, lane_id, lanes[lane_id], finding)


def _judge_write(path: str, lane_id: str, lane: Lane, finding: Finding) -> None:
    relative = relative_path(path, lane["root"])
    holds_owned_path = any(owned.startswith(f"{relative}/") for owned in lane["paths"])
    is_needed_folder = holds_owned_path and not os.path.exists(path)
    if is_within(path, lane["root"]) and (owns(lane, relative) or is_needed_folder):
        return
    reason = (
        f"{path} is outside lane {lane_id}, which owns {', '.join(lane['paths'])} in "
        f"{lane['root']}. Others are building beside it. Report what you need changed "
        "elsewhere, and the integrator will do it."
    )
    finding.refuse("deny", reason, relative, f"lane {lane_id}")
