"""Run tests in another copy of the project, with the project's own environment."""

from __future__ import annotations

import glob
import os
import re

from agent_kit import source
from agent_kit.files import read_bytes, read_text, write_bytes
from agent_kit.project import Project
from agent_kit.testing.containment import Places, is_installed, link
from agent_kit.testing.runners import registry
from agent_kit.testing.suite import Suite

_PYTHON_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages")
# With one of these, git would act on the real repository from any folder.
_GIT_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
)


def suite_in(root: str, project: Project, command: str) -> Suite:
    """Return the suite of the copy at `root`, and give it the project's settings and installs."""
    places = Places(project, root)
    files = source.files(project.root)
    _share_installed(project.root, root, files, places)
    _copy_settings(project.root, root, places)
    suite = Suite(places.redirect(command), root)
    for name, value in list(suite.env.items()):
        if name in _GIT_VARIABLES:
            del suite.env[name]
        elif name == "PATH":
            # The real folders come last, for programs that are installed in the project.
            folders = [places.redirect(value), value]
            suite.env[name] = os.pathsep.join(dict.fromkeys(folders))
        else:
            suite.env[name] = places.redirect(value)
    _prefer_own_code(suite, files, _editable_folders(root, places))
    return suite


def _copy_settings(checkout: str, root: str, places: Places) -> None:
    copy = os.path.join(root, ".env")
    settings = read_bytes(copy)
    if not os.path.lexists(copy):
        settings = read_bytes(os.path.join(checkout, ".env"))
    if settings is not None:
        write_bytes(copy, os.fsencode(places.redirect(os.fsdecode(settings))))


def _share_installed(checkout: str, root: str, files: list[str], places: Places) -> None:
    names = [name for name in os.listdir(checkout) if is_installed(os.path.join(checkout, name))]
    for file in files:
        if os.path.basename(file) == "package.json":
            names.append(os.path.join(os.path.dirname(file), "node_modules"))
    for name in names:
        original = os.path.join(checkout, name)
        copy = os.path.join(root, name)
        has_place = os.path.isdir(os.path.dirname(copy)) and not os.path.lexists(copy)
        if not os.path.isdir(original) or not has_place:
            continue
        if os.path.basename(name) == "node_modules":
            _share_node_modules(original, copy, places)
        else:
            link(original, copy)


def _share_node_modules(original: str, copy: str, places: Places) -> None:
    """Link to the installed packages. Those that are the project's own lead to the copy's code."""
    own_packages = {}
    entries = _node_modules_entries(original)
    for name in entries:
        target = os.path.realpath(os.path.join(original, name))
        place = places.in_copy(target)
        if place and "node_modules" not in os.path.relpath(place, places.top).split(os.sep):
            own_packages[name] = place
    if not own_packages:
        link(original, copy)
        return
    for name in entries:
        path = os.path.join(copy, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        link(own_packages.get(name, os.path.join(original, name)), path)


def _node_modules_entries(folder: str) -> list[str]:
    """List the packages and programs, with those of a scope one by one."""
    entries = []
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        if name.startswith(("@", ".bin")) and os.path.isdir(path):
            entries += [os.path.join(name, inner) for inner in os.listdir(path)]
        else:
            entries.append(name)
    return entries


def _editable_folders(root: str, places: Places) -> list[str]:
    """Return the copy's folders for those that an editable install puts on Python's path."""
    environments = [f"{glob.escape(root)}/*", f"{glob.escape(root)}/.*"]
    if active := os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX"):
        environments.append(glob.escape(active))
    folders = []
    for environment in environments:
        for packages in _SITE_PACKAGES:
            for file in glob.glob(f"{environment}/{packages}/*.pth"):
                folders += read_text(file).splitlines()
            for file in glob.glob(f"{environment}/{packages}/__editable__*.py"):
                mapping = "".join(re.findall(r"(?m)^MAPPING\b.*", read_text(file)))
                folders += map(os.path.dirname, re.findall(r"': '([^']+)'", mapping))
    real_folders = [os.path.realpath(folder) for folder in folders if os.path.isabs(folder)]
    return [place for place in map(places.in_copy, real_folders) if place]


def _prefer_own_code(suite: Suite, files: list[str], editable_folders: list[str]) -> None:
    """Put the copy first on the path, because an editable install points at the real checkout."""
    folders = []
    for file in files:
        if os.path.basename(file) in _PYTHON_PROJECT_FILES:
            package_root = os.path.join(suite.root, os.path.dirname(file))
            folders += [os.path.join(package_root, name) for name in ("src", "lib", "")]
    if inherited := suite.env.get("PYTHONPATH"):
        folders.append(inherited)
    suite.env["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(folders + editable_folders))
    # No tool may install or build the copy into a place that the two share.
    suite.env["UV_NO_SYNC"] = "1"
    suite.env["POETRY_VIRTUALENVS_CREATE"] = "false"
    for runner in registry.RUNNERS:
        suite.env.update(runner.variables_for_copy(suite.root))
