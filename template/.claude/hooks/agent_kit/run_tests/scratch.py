# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Run tests in another copy of the project, with the project's own environment."""

from __future__ import annotations

import os

from agent_kit import edits
from agent_kit.project import Project
from agent_kit.run_tests.suite import Suite

_SHARED = ("node_modules", ".venv", "venv", ".env")
_PYTHON_PROJECTS = ("pyproject.toml", "setup.py", "setup.cfg")


def suite_in(root: str, project: Project, command: str) -> Suite:
    """The suite of the copy at `root`, which gets links to what the project has installed."""
    for name in _SHARED:
        link = os.path.join(root, name)
        if os.path.exists(project.path(name)) and not os.path.lexists(link):
            os.symlink(project.path(name), link)
    suite = Suite(command.replace(project.root, root), root)
    # An editable install points at the real checkout, so the copy has to come first on the path.
    path = [
        os.path.join(root, os.path.dirname(file), folder)
        for file in edits.files(project.root)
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
