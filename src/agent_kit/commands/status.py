"""The commands that show where the work stands."""

from __future__ import annotations

import json
import sys
from argparse import Namespace

from agent_kit import own_names
from agent_kit.control import active, set_aside
from agent_kit.project import Project
from agent_kit.secrets.display import mask_secrets
from agent_kit.workflow import artifacts
from agent_kit.workflow.position import Position
from agent_kit.workflow.state import storage
from agent_kit.workflow.status import line, open_decision


def status(project: Project, arguments: Namespace) -> bool:
    """show where the running workflow stands"""
    position = active.current(project)
    if arguments.json:
        print(json.dumps(_as_json(position), indent=2))
        return True
    lines = _as_lines(position) if position else [active.idle(project)]
    text = mask_secrets(project, "\n".join([*lines, *set_aside.waiting(project)]))
    print(own_names.explained(project, text))
    return True


def _as_lines(position: Position) -> list[str]:
    lines = [line(position)]
    lines += [f"  {position.status_of(step):<11}{step}" for step in position.steps]
    lines += position.plan.faults
    for artifact in artifacts.changed_since_approval(position):
        lines.append(f"The approval of {artifact} is void: it has changed.")
    if decision := open_decision(position):
        return [*lines, f"Decide: {decision}"]
    return [*lines, "Next: /step"]


def _as_json(position: Position | None) -> dict[str, object]:
    from agent_kit.build_day import pace

    if not position:
        return {"workflow": None, "phase": None}
    run = position.run
    current_step = position.current_step()
    steps = [
        {
            "id": step.id,
            "title": step.title,
            "priority": step.priority,
            "status": position.status_of(step),
            "checks": position.test_statuses(step),
        }
        for step in position.steps
    ]
    lanes = {
        lane_id: {"root": lane["root"], "owner": lane["owner"], "paths": lane["paths"]}
        for lane_id, lane in run.lanes.open.items()
    }
    return {
        "workflow": run.workflow,
        "phase": run.phase,
        "step": current_step.id if current_step else None,
        "modes": run.modes,
        "paused": bool(run.times.paused_at),
        "minutes_left": round(pace.seconds_to_demo(run) / 60) if run.is_build_day else None,
        "minutes_behind": max(0, round(position.kind.seconds_behind(position) / 60)),
        "decision": open_decision(position) or None,
        "void": artifacts.changed_since_approval(position),
        "steps": steps,
        "lanes": lanes,
        "overrides": run.gates.overrides,
    }


def board(project: Project, arguments: Namespace) -> bool:
    """write the page for the room, and open it; it keeps itself up to date"""
    from agent_kit.build_day import board

    position = None
    if run := storage.load_running(project) or storage.last_day(project):
        position = active.position_of(project, run)
    path = board.write(project, position)
    print(path)
    if sys.stdout.isatty():
        import pathlib
        import webbrowser

        webbrowser.open(pathlib.Path(path).as_uri())
    return True
