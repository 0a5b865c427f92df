"""The client's status line: the workflow's figures and what is off, or the user's own line."""

from __future__ import annotations

import json
import os
import sys

from agent_kit import open_runs
from agent_kit.clients import Event, registry
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.sessions import Session


def show() -> None:
    project = Project(os.getcwd())
    payload = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    event = Event("prompt", project.root, _session_in(payload))
    parts = []
    # A project's status line hides the one in the user's own settings, so theirs is run instead.
    if command := registry.DEFAULT.personal_status_command():
        import subprocess

        from agent_kit.testing import shells

        folder = os.environ.get("CLAUDE_PROJECT_DIR")
        subprocess.run(shells.for_hook(command), cwd=folder, input=payload)
    elif open_runs.holder_in_force(project):
        parts.append(_workflow(event, project))
    if off := Session(project, event.session).describe_off():
        parts.append(f"kit: {off}")
    if line := " | ".join(filter(None, parts)):
        print(line)


def _session_in(payload: bytes) -> str:
    try:
        return str(json.loads(payload)["session_id"])
    except (ValueError, KeyError, TypeError):
        return ""


def _workflow(event: Event, project: Project) -> str:
    from agent_kit.control import active
    from agent_kit.secrets.display import mask_secrets
    from agent_kit.workflow import status

    try:
        if position := active.speaking_to(event, project):
            position.read_plan()
            return mask_secrets(project, status.line(position))
    except KitError as error:
        return str(error)
    return ""
