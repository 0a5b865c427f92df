"""A lane writes only what its step owns."""

from __future__ import annotations

import os

from agent_kit.clients import Event
from agent_kit.guard.finding import Finding
from agent_kit.guard.paths import CACHES, covers
from agent_kit.project import Project, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Every lane would change these, so they belong to the integrator.
_SHARED = (
    "PLAN.md",
    "NOTES.md",
    "DECISIONS.md",
    "PROMPT.md",
    "package-lock.json",
    "pnpm-lock.yaml",
    "go.sum",
)


def owns(lane: dict[str, Any], relative: str) -> bool:
    name = relative.rpartition("/")[2]
    if name in _SHARED or name.endswith((".lock", ".lockb")):
        return False
    return any(covers(path, relative) for path in lane["paths"] + lane["tests"])


def find(lanes: dict[str, dict[str, Any]], agent: str, path: str) -> str:
    """The lane of an agent, or else the one that a path is in."""
    by_agent = (id for id, lane in lanes.items() if agent and lane["agent"] == agent)
    by_path = (id for id, lane in lanes.items() if lane["root"] and is_within(path, lane["root"]))
    return next(by_agent, "") or next(by_path, "")


def judge(
    event: Event, project: Project, lanes: dict[str, dict[str, Any]], finding: Finding
) -> None:
    own, roots = find(lanes, event.agent, os.path.realpath(event.cwd)), project.roots()
    for path in finding.writes:
        id = own or find(lanes, "", path)
        if (
            not id
            or not any(is_within(path, root) for root in roots)
            or set(path.split(os.sep)) & set(CACHES)
        ):
            continue
        lane = lanes[id]
        relative = os.path.relpath(path, lane["root"]).replace(os.sep, "/")
        makes_room = any(
            each.startswith(relative + "/") for each in lane["paths"]
        ) and not os.path.exists(path)
        if not is_within(path, lane["root"]) or not (owns(lane, relative) or makes_room):
            reason = (
                f"{path} is outside lane {id}, which owns {', '.join(lane['paths'])} in "
                f"{lane['root']}. Others are building beside it. Report what you need changed "
                "elsewhere, and the integrator will do it."
            )
            finding.refuse("deny", reason, relative, f"lane {id}")
