"""The client's status line: the running workflow's figures, unless the user has their own."""

from __future__ import annotations

import json
import os

from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.project import Project


def show() -> None:
    project = Project(os.getcwd())
    # A project's status line hides the one in the user's own settings, so theirs is run instead.
    if command := _users_own_command():
        import subprocess

        from agent_kit.testing import shells

        subprocess.run(shells.for_hook(command), cwd=os.environ.get("CLAUDE_PROJECT_DIR"))
    elif project.has_workflow():
        from agent_kit.control import active
        from agent_kit.secrets.display import mask_secrets
        from agent_kit.workflow import status

        try:
            if position := active.current(project):
                print(mask_secrets(project, status.line(position)))
        except KitError as error:
            print(error)


def _users_own_command() -> str:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    try:
        command: str = json.loads(read_text(f"{folder}/settings.json"))["statusLine"]["command"]
    except (ValueError, KeyError, TypeError):
        return ""
    if not command or "hooks/kit.py" in command:
        return ""
    return command
