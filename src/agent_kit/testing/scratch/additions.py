"""Give a bare checkout what no commit has: inputs, .env, generated source and installs."""

from __future__ import annotations

import os

from agent_kit.guard.paths import Guarded
from agent_kit.project import Project, is_within, relative_path
from agent_kit.testing.scratch import inventory, kinds, repository, transfer
from agent_kit.testing.scratch.filling import Filling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.scratch.filling import Role

_SEARCH_DEPTH = 2  # below an ignored folder, as in .pixi/envs/default
_MAX_SEARCHED_ENTRIES = 200  # a larger folder holds data or output


def with_main_checkout(project: Project) -> list[Project]:
    """List the project and, if it is in a linked worktree, the main checkout's too."""
    is_linked = project.git_dir != project.common_dir
    if is_linked and os.path.basename(project.common_dir) == ".git":
        return [project, Project(os.path.dirname(project.common_dir), project.home)]
    return [project]


def turn_checkout_inward(filling: Filling, guarded: Guarded, with_settings: bool) -> None:
    """Turn the links and settings that git has checked out. It comes before anything is added."""
    places = filling.places
    links: dict[str, Role] = {}
    for path, stamp in inventory.scan(places.top, set()).items():
        if stamp.target:
            links[path] = "tracked"
        elif with_settings and transfer.is_settings(path):
            name = relative_path(path, places.root)
            if guarded.kind(name) != "protected":
                transfer.redirect_file(path, places)
    filling.turn_links_inward(links)


def add_inputs(filling: Filling, project: Project, guarded: Guarded) -> None:
    """Add the inputs. Those that were handed over and never committed are still the real ones."""
    guarded = Guarded(project.root, guarded.scope)
    for name, _ in guarded.files():
        if guarded.kind(name) != "protected":
            continue
        original = project.path(name)
        copy = os.path.normpath(os.path.join(filling.places.root, name))
        if not filling.has(copy):
            filling.add(original, copy, "input")
        if os.path.islink(original):  # git may have only part of what it leads to
            filling.add(os.path.realpath(original), os.path.realpath(copy), "input")


def add_generated(filling: Filling, project: Project, names: list[str]) -> list[str]:
    """Add the generated source that belongs beside the copy's files, and return its paths."""
    paths = []
    for name in names:
        copy = os.path.normpath(os.path.join(filling.places.root, name))
        if os.path.isdir(os.path.dirname(copy)) and not filling.has(copy):
            filling.add(project.path(name), copy, "ignored")
            paths.append(copy)
    return paths


def add_installs(filling: Filling, project: Project, with_env_files: bool) -> None:
    """Add the installed dependencies of a real worktree, wherever they are in it."""
    top = project.top()
    others = [root for root in project.roots() if root != project.root and is_within(root, top)]
    skipped = [os.path.normpath(project.path(".claude")), *others]
    for path in _untracked_paths(top):
        copy = filling.places.top + path[len(top) :]
        if not os.path.isdir(os.path.dirname(copy)):
            continue
        if os.path.basename(path) == ".env":
            if with_env_files:
                filling.add(os.path.realpath(path), copy)
        elif not any(is_within(path, folder) for folder in skipped):
            _add_installs_at(filling, path, copy, _SEARCH_DEPTH)


def _add_installs_at(filling: Filling, path: str, copy: str, depth: int) -> None:
    if kinds.is_shared_install(path):
        if not filling.has(copy):
            filling.installs[copy] = os.path.realpath(path)
    elif kinds.is_copied_install(path) or kinds.is_copied_install(os.path.dirname(path)):
        filling.add(path, copy, "ignored")
    elif depth and os.path.isdir(path) and not os.path.islink(path) and os.access(path, os.R_OK):
        names = os.listdir(path)
        if len(names) <= _MAX_SEARCHED_ENTRIES and ".git" not in names:
            for name in names:
                inner = os.path.join(path, name)
                if os.path.isdir(inner):
                    _add_installs_at(filling, inner, os.path.join(copy, name), depth - 1)


def _untracked_paths(top: str) -> list[str]:
    untracked = kinds.Untracked(top)
    paths = sorted(untracked.new | untracked.ignored)
    for name in repository.submodules(top):
        folder = os.path.normpath(os.path.join(top, name))
        if repository.checkout_at(folder):
            paths += _untracked_paths(folder)
    return paths
