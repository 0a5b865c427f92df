"""Run commands in a git worktree that has no installs of its own."""

from __future__ import annotations

import os
import re

from agent_kit.guard.paths import Guarded
from agent_kit.project import Project, is_within
from agent_kit.testing import process
from agent_kit.testing.door import Closed
from agent_kit.testing.scratch import additions, kinds, node, virtualenvs
from agent_kit.testing.scratch.copy import explain_failure
from agent_kit.testing.scratch.environment import Environment
from agent_kit.testing.scratch.filling import Filling
from agent_kit.testing.scratch.places import Places
from agent_kit.testing.scratch.room import Room, remove_tree
from agent_kit.testing.suite import Suite

_borrowed: dict[str, Environment] = {}  # by worktree; each lasts as long as the process

# These find modules by themselves, and cannot be told of the worktree's own packages.
_OWN_RESOLVER = r"\b(?:jest|vitest|react-scripts|turbo|nx|lerna)\b|--workspaces|\s-r\b"


def project_suite(project: Project, command: str, folder: str = ".") -> Suite:
    """Return a suite of the real tree. A worktree with no environment uses the main checkout's."""
    root = os.path.normpath(project.path(folder))
    main = additions.with_main_checkout(project)[-1]
    if main is project or _installs(project, folder):
        return Suite(command, root)
    with explain_failure():
        return _suite_with_main_installs(project, main, command, folder)


def _installs(project: Project, folder: str) -> list[str]:
    """List the installs in a suite's folder, and then those at the root."""
    paths = []
    for parent in dict.fromkeys([os.path.normpath(project.path(folder)), project.root]):
        paths += [os.path.join(parent, name) for name in kinds.INSTALL_FOLDERS]
    return [path for path in paths if os.path.exists(path)]


def _suite_with_main_installs(project: Project, main: Project, command: str, folder: str) -> Suite:
    places = Places(main, project.root)
    if project.root not in _borrowed:
        _borrowed[project.root] = _make_environment(project, places)
    environment = _borrowed[project.root]
    in_environment = rf"^(?:{re.escape(main.root)}[/\\]|\./)?\.?venv[/\\](bin|Scripts)[/\\]"
    command = re.sub(in_environment, "", command)
    suite = Suite(places.redirect(command), os.path.normpath(project.path(folder)))

    installs = _installs(main, folder)
    node_folders = [path for path in installs if path.endswith("node_modules")]
    environment.has_workspace_links = bool(node.NodeModules(node_folders, places).own_names)
    if environment.has_workspace_links and re.search(_OWN_RESOLVER, suite.invocation.script):
        raise Closed(
            "This worktree has no node_modules, so its tests could load the main checkout's "
            "workspace packages. Install the dependencies here.",
            agent_can_run=True,
        )
    environments = [path for path in installs if kinds.is_virtual_environment(path)]
    stand_ins = [environment.stand_in(real) for real in environments]
    environment.redirect(suite, folder)
    programs = _program_folders(stand_ins, main, folder)
    suite.env["PATH"] = os.pathsep.join([*programs, suite.env["PATH"]])
    if stand_ins:
        suite.env["UV_PROJECT_ENVIRONMENT"] = stand_ins[0]
    return suite


def _make_environment(project: Project, places: Places) -> Environment:
    """Keep it in the kit's state, since a hook ends without clearing up."""
    folder = os.path.join(Room(project).state, "environment")
    remove_tree(folder)
    places.note(folder, folder)  # it may be within the main checkout
    return Environment(project, places, folder)


def _program_folders(stand_ins: list[str], main: Project, folder: str) -> list[str]:
    """List the folders of the main checkout's programs, with those of the stand-ins first."""
    folders = []
    for stand_in in stand_ins:
        folders += [os.path.join(stand_in, name) for name in virtualenvs.PROGRAM_FOLDERS]
    for parent in (os.path.normpath(main.path(folder)), main.root):
        search_path = process.environment(parent)["PATH"].split(os.pathsep)
        folders += [path for path in search_path if is_within(path, main.root)]
    return [path for path in dict.fromkeys(folders) if os.path.isdir(path)]


def fill_worktree(
    project: Project, root: str, guarded: Guarded, names: list[str]
) -> dict[str, str]:
    """Fill a new worktree like a clean copy, and return the variables to run with there.

    The files in `names` are as on the project's disk, in place of any that git checked out.
    """
    with explain_failure():
        places = Places(project, root)
        filling = Filling(project, places)
        additions.turn_checkout_inward(filling, guarded, with_settings=False)
        for name in names:
            filling.replace(project.path(name), os.path.join(root, name))
        additions.add_installs(filling, project, with_env_files=True)
        additions.add_inputs(filling, project, guarded)
        filling.finish()
        environment = Environment(project, places, Room(project).make_temporary_folder())
        environment.share_installs(filling)
        return environment.suite("", ".").env
