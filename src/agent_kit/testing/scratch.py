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
from agent_kit.testing.runners import registry
from agent_kit.testing.suite import Suite

_INSTALL_FOLDERS = (".venv", "venv", "node_modules")
_PYTHON_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def suite_in(root: str, project: Project, command: str) -> Suite:
    """Return the suite of the copy at `root`, and link to it what the project has installed."""
    for name in (*_INSTALL_FOLDERS, ".env"):
        link_path = os.path.join(root, name)
        if os.path.exists(project.path(name)) and not os.path.lexists(link_path):
            link(project.path(name), link_path)
    return _suite_with_environment_of(project, root, command)


def link(target: str, link_path: str) -> None:
    """Make a symlink. Few Windows users may, so there a folder gets a junction, a file a copy."""
    try:
        os.symlink(target, link_path, os.path.isdir(target))
    except OSError:
        if not os.path.isdir(target):
            shutil.copy(target, link_path)
        elif sys.platform == "win32":
            paths = f'"{os.path.normpath(link_path)}" "{os.path.normpath(target)}"'
            subprocess.run(f"mklink /J {paths}", shell=True, capture_output=True, check=True)
        else:
            raise


def project_suite(project: Project, command: str) -> Suite:
    """Return the project's suite. A worktree with no environment uses the main checkout's."""
    is_main_checkout = project.git_dir == project.common_dir
    if is_main_checkout or any(os.path.exists(project.path(name)) for name in _INSTALL_FOLDERS):
        return Suite(command, project.root)
    main = Project(os.path.dirname(project.common_dir), project.home)
    command_on_path = re.sub(r"^\.?venv[/\\](bin|Scripts)[/\\]", "", command)
    suite = _suite_with_environment_of(main, project.root, command_on_path)
    suite.env["PATH"] = process.environment(main.root)["PATH"]
    suite.env["UV_PROJECT_ENVIRONMENT"] = main.path(".venv")
    return suite


def _suite_with_environment_of(project: Project, root: str, command: str) -> Suite:
    suite = Suite(command.replace(project.root, root), root)
    suite.env["PYTHONPATH"] = _python_path(project, root, suite.env.get("PYTHONPATH", ""))
    # No tool may install or build the copy into a place that the two share.
    suite.env["UV_NO_SYNC"] = "1"
    suite.env["POETRY_VIRTUALENVS_CREATE"] = "false"
    for runner in registry.RUNNERS:
        suite.env.update(runner.variables_for_copy(root))
    return suite


def _python_path(project: Project, root: str, inherited: str) -> str:
    """Put the copy first on the path, because an editable install points at the real checkout."""
    folders = []
    for file in source.files(project.root):
        if os.path.basename(file) in _PYTHON_PROJECT_FILES:
            package_root = os.path.join(root, os.path.dirname(file))
            folders += [os.path.join(package_root, name) for name in ("src", "lib", "")]
    if inherited:
        folders.append(inherited.replace(project.root, root))
    return os.pathsep.join(dict.fromkeys(folders))
