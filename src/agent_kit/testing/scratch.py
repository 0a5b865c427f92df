"""Run tests in another copy of the project, with the project's own environment."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys

from agent_kit import source
from agent_kit.project import Project
from agent_kit.testing import process
from agent_kit.testing.suite import Suite

_VENVS = (".venv", "venv")
_SHARED = (*_VENVS, "node_modules", ".env")
_PYTHON_PROJECTS = ("pyproject.toml", "setup.py", "setup.cfg")


def suite_in(root: str, project: Project, command: str) -> Suite:
    """The suite of the copy at `root`, which gets links to what the project has installed."""
    for name in _SHARED:
        place = os.path.join(root, name)
        if os.path.exists(project.path(name)) and not os.path.lexists(place):
            link(project.path(name), place)
    return _borrowing(root, project, command)


def link(target: str, place: str) -> None:
    """Windows allows few users a symlink, so there a folder gets a junction and a file a copy."""
    try:
        os.symlink(target, place, os.path.isdir(target))
    except OSError:
        if not os.path.isdir(target):
            shutil.copy(target, place)
        elif sys.platform == "win32":
            paths = f'"{os.path.normpath(place)}" "{os.path.normpath(target)}"'
            subprocess.run(f"mklink /J {paths}", shell=True, capture_output=True, check=True)
        else:
            raise


def own_suite(project: Project, command: str) -> Suite:
    """A linked worktree, such as a lane, uses the main checkout's environment if it has none."""
    if project.git_dir == project.common_dir:
        return Suite(command, project.root)
    main = Project(os.path.dirname(project.common_dir), project.home)
    if any(os.path.exists(project.path(name)) for name in (*_VENVS, "node_modules")):
        return Suite(command, project.root)
    suite = _borrowing(project.root, main, re.sub(r"^\.?venv[/\\](bin|Scripts)[/\\]", "", command))
    suite.env["PATH"] = process.environment(main.root)["PATH"]
    suite.env["UV_PROJECT_ENVIRONMENT"] = main.path(".venv")
    return suite


def _borrowing(root: str, project: Project, command: str) -> Suite:
    suite = Suite(command.replace(project.root, root), root)
    # An editable install points at the real checkout, so the copy has to come first on the path.
    path = [
        os.path.join(root, os.path.dirname(file), folder)
        for file in source.files(project.root)
        if os.path.basename(file) in _PYTHON_PROJECTS
        for folder in ("src", "lib", "")
    ]
    if inherited := suite.env.get("PYTHONPATH"):
        path.append(inherited.replace(project.root, root))
    suite.env["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(path))
    # No tool may install or build the copy into a place that the two share.
    suite.env.update(
        UV_NO_SYNC="1", POETRY_VIRTUALENVS_CREATE="false", CARGO_TARGET_DIR=f"{root}/target"
    )
    return suite
