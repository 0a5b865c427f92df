"""Which paths a checkpoint covers: all that is guarded, and all that could be someone's work."""

from __future__ import annotations

import os

from agent_kit import git, source
from agent_kit.files import is_desktop_file
from agent_kit.guard.paths import CACHES
from agent_kit.project import PRIVATE, Project

MAX_IGNORED_FILES = 1000
MAX_IGNORED_FOLDER = 200  # entries; a larger folder that git ignores is a program's, not a person's

# A tool makes these again, whatever git says of them.
_ALWAYS_DISPOSABLE = {*CACHES, "node_modules", ".venv", ".tox", ".nox"}
_DISPOSABLE_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta")
# These are caches or dependencies only where git ignores them.
_CACHE_NAMES = {
    *("target", "obj", "_build", "deps", "venv", "Pods", "bower_components", "DerivedData"),
    *("coverage", "htmlcov", ".coverage", ".nyc_output", ".hypothesis", ".eslintcache"),
    *(".cache", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".vite", ".angular"),
    *(".gradle", ".terraform", ".dart_tool", ".build"),
}
_CACHE_ENDINGS = (".pyc", ".o", ".class", ".egg-info", ".tsbuildinfo", ".agent-starter.tmp")
# Where git ignores these, a program most likely made them. But they may hold someone's results.
_OUTPUT_NAMES = {"build", "dist", "out", "bin", "vendor"}
_NOT_THE_PROJECTS = (PRIVATE, ".claude/worktrees")


def has_whole_tree(project: Project) -> bool:
    """Tell whether more than the guarded files is covered. A plugin may start in a home folder."""
    return bool(project.git_dir) or project.may_run_code()


def is_never_covered(project: Project, name: str) -> bool:
    """Tell whether a path is git's or the kit's own state, a cache, or the desktop's."""
    base_name = name.rpartition("/")[2]
    if base_name == ".git" or base_name in CACHES or name in _NOT_THE_PROJECTS:
        return True
    if is_desktop_file(base_name):  # undoing Excel's lock file would let two people save
        return True
    return project.path(name) in (project.state, project.shared_state)


def is_disposable(project: Project, name: str) -> bool:
    """Tell whether a path is a cache or holds dependencies."""
    if name.rpartition("/")[2] in _ALWAYS_DISPOSABLE:
        return True
    path = project.path(name)
    if name == "." or not os.path.isdir(path):
        return False
    return any(os.path.exists(f"{path}/{marker}") for marker in _DISPOSABLE_MARKERS)


def is_made_again(name: str) -> bool:
    """Tell whether a file is in a cache, or is what a killed write leaves."""
    return name.endswith(".agent-starter.tmp") or not _ALWAYS_DISPOSABLE.isdisjoint(name.split("/"))


def may_be_cache(name: str) -> bool:
    """Tell whether a path is disposable if git ignores it."""
    base_name = name.rpartition("/")[2]
    return base_name in _CACHE_NAMES or base_name.endswith(_CACHE_ENDINGS)


def may_be_output(name: str) -> bool:
    """Tell whether a path, if git ignores it, is worth a copy but no question and no notice."""
    return name.rpartition("/")[2] in _OUTPUT_NAMES or is_log(name)


def is_log(name: str) -> bool:
    return name.endswith(".log")


def is_made_by_tools(base_name: str) -> bool:
    return base_name in _ALWAYS_DISPOSABLE or may_be_cache(base_name) or may_be_output(base_name)


def ignored(project: Project, names: list[str]) -> set[str]:
    """Return those of the paths that git's rules ignore. With no git, the usual ones."""
    if names and project.git_dir:
        matches = git.ignored(project.root, names)
        if matches is not None:
            return matches
    return {name for name in names if any(map(source.is_usually_ignored, name.split("/")))}


def parents(name: str) -> list[str]:
    """List the folders above a path, nearest first, without the root."""
    folders = []
    while name := name.rpartition("/")[0]:
        folders.append(name)
    return folders
