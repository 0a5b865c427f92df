# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Follow this branch's CI through the team's own gh or glab. It changes nothing."""

from __future__ import annotations

import shutil
import subprocess

from agent_kit import KitError, git
from agent_kit.project import Project

_WATCH = {"gh": ["pr", "checks", "--watch", "--fail-fast"], "glab": ["ci", "status", "--live"]}


def follow(project: Project) -> bool:
    remotes = git.ask(project.root, "remote", "--verbose") or ""
    order = ["glab", "gh"] if "gitlab" in remotes else ["gh", "glab"]
    for name in order:
        if program := shutil.which(name):
            return not subprocess.call(
                [program, *_WATCH[name]], cwd=project.root, stdin=subprocess.DEVNULL
            )
    raise KitError("Following CI needs gh or glab, and neither is installed.")
