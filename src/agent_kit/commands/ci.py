"""Follow a branch's CI through the team's own tool."""

from __future__ import annotations

import shutil
import subprocess
from argparse import Namespace

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.project import Project

_FOLLOW_CI = {
    "gh": ["pr", "checks", "--watch"],
    "glab": ["ci", "status", "--live"],
}
_STOP_AT_A_FAILURE = "--fail-fast"  # which Debian 12's gh does not have


def ci(project: Project, arguments: Namespace) -> bool:
    """follow this branch's CI through gh or glab"""
    names = list(_FOLLOW_CI)
    if "gitlab" in git.ask_line(project.root, "remote", "--verbose"):
        names.reverse()
    for name in names:
        if program := shutil.which(name):
            command = [program, *_FOLLOW_CI[name]]
            if name == "gh" and _STOP_AT_A_FAILURE in _help_for([program, "pr", "checks"]):
                command.append(_STOP_AT_A_FAILURE)
            return subprocess.call(command, cwd=project.root, stdin=subprocess.DEVNULL) == 0
    raise KitError("Following CI needs gh or glab, and neither is installed.")


def _help_for(command: list[str]) -> str:
    process = subprocess.run([*command, "--help"], stdin=subprocess.DEVNULL, capture_output=True)
    return process.stdout.decode(errors="replace")
