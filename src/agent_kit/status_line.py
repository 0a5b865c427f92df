"""The client's status line: the running workflow's figures, unless the user has their own."""

from __future__ import annotations

import json
import os

from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.project import Project


def show() -> None:
    # A project's status line hides the one in the user's own settings, so theirs is run instead.
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    try:
        own = json.loads(read_text(f"{home}/settings.json"))["statusLine"]["command"]
    except (ValueError, KeyError, TypeError):
        own = ""
    project = Project(os.getcwd())
    if own and "hooks/kit.py" not in own:
        import subprocess

        from agent_kit.testing import shells

        subprocess.run(shells.for_hook(own), cwd=os.environ.get("CLAUDE_PROJECT_DIR"))
    elif project.has_workflow():
        from agent_kit.flow import progress, session

        try:
            if at := session.current(project):
                print(progress.line(at))
        except KitError as error:
            print(error)
