"""Rules on where a command may destroy files."""

from __future__ import annotations

import os
import stat

from agent_kit.project import Project, folder_and_parents, is_within
from agent_kit.rules.rule import Hit, Rule, rules_on
from agent_kit.shell import UNKNOWN, program_name
from agent_kit.shell.options import Arguments
from agent_kit.shell.state import OTHER_MACHINE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.shell.state import State

    Place = Literal["repo", "home", "history", "elsewhere"]

MAX_LISTED = 20  # paths outside the project; one is enough for a verdict
# A tool fills these again by itself, wherever they are.
_CACHE_FOLDERS = (
    ".cache cache caches _cacache __pycache__ .pytest_cache .mypy_cache .ruff_cache .ccache "
    "node_modules .venv .tox .npm .pnpm-store pnpm/store .m2/repository .gradle/daemon "
    ".gradle/wrapper .cargo/registry .cargo/git go/pkg .nuget/packages .pub-cache deriveddata "
    ".node-gyp .conda/pkgs .terraform.d/plugin-cache appdata/local/temp"
)
_NOT_FILES = ("/proc", "/sys", "/dev/shm")


def judge(rules: list[Rule], shell: State, project: Project) -> list[Hit]:
    """Return the rules that are broken by what a command removes or replaces."""
    deleted = shell.deleted_trees
    home = os.path.realpath(os.path.expanduser("~"))
    repository = project.top()
    lost: dict[Place, list[str]] = {
        "repo": [root for root in (repository, project.root) if _is_wiped(root, deleted)],
        "home": [],
        "history": _history_lost(shell, project),
        "elsewhere": _lost_elsewhere(shell, project, repository, home) + _lost_remotely(shell),
    }
    if _is_wiped(home, deleted):
        lost["home"].append(home)
    hits = []
    for rule in rules_on(rules, "delete"):
        for place, paths in lost.items():
            if place in rule.words("places"):
                hits += [Hit(rule, path) for path in paths]
    return hits


def _history_lost(shell: State, project: Project) -> list[str]:
    """Return the git folder if its commits, or the names that lead to them, would go."""
    git_dir = project.common_dir
    if not git_dir:
        return []
    stores = [os.path.join(git_dir, name) for name in ("objects", "refs", "packed-refs", "logs")]
    for path in shell.destroyed:
        is_leftover = path.endswith(".lock") or "tmp_" in path or "remotes" in path.split(os.sep)
        if path == git_dir:
            return [git_dir]
        if path.startswith(tuple(stores)) and not is_leftover:
            return [git_dir]
    return []


def _lost_elsewhere(shell: State, project: Project, repository: str, home: str) -> list[str]:
    """Return what would be lost outside the project's worktrees, temporary folders and caches."""
    workspaces = [repository, *project.roots(), *_temporary_folders()]
    swept = [os.path.join(folder, UNKNOWN) for folder in shell.swept_folders]
    real_folders: dict[str, str] = {}
    lost = []
    for spelling in [*shell.destroyed, *swept]:
        # Of a path that is known in part, only the folder can be judged.
        known_part, unknown, _ = spelling.partition(UNKNOWN)
        folder, name = os.path.split(known_part)
        if not folder or (is_within(folder, repository) and not is_within(home, repository)):
            continue  # where a link leads is a spelling of its own
        if folder not in real_folders:
            real_folders[folder] = os.path.realpath(folder)
        path = os.path.join(real_folders[folder], name)
        if _is_in_workspace(path, workspaces, home) or _is_cache(path, repository):
            continue
        if _holds_data(folder if unknown else path):
            lost.append(path)
        if len(lost) == MAX_LISTED:
            break
    return lost


def _lost_remotely(shell: State) -> list[str]:
    """Return the folders that would be removed on another machine, where nothing can be checked."""
    folders = list(shell.remote_mirrors)
    for invocation in shell.invocations:
        if invocation.cwd == OTHER_MACHINE and program_name(invocation.argv[0]) == "rm":
            rm = Arguments(invocation.argv)
            if rm.has("-r -R --recursive"):
                folders += rm.operands
    lost = []
    for path in folders:
        is_temporary = path.rpartition(":")[2].startswith(("/tmp/", "/var/tmp/"))
        if not is_temporary and not _names_cache(path):
            lost.append(path.replace(UNKNOWN, "*"))
    return lost


def _is_cache(path: str, repository: str) -> bool:
    for folder in (os.environ.get("XDG_CACHE_HOME"), *_NOT_FILES):
        if folder and is_within(path, folder):
            return True
    # A folder that holds the project too says nothing about its neighbours.
    for folder in folder_and_parents(repository):
        if is_within(path, folder):
            return _names_cache(path.removeprefix(folder))
    return _names_cache(path)


def _names_cache(path: str) -> bool:
    segments = f"/{path.lower().replace(os.sep, '/')}/"
    return any(f"/{name}/" in segments for name in _CACHE_FOLDERS.split())


def _holds_data(path: str) -> bool:
    """Tell whether there is anything to lose: a link, a pipe or an empty folder is nothing."""
    try:
        status = os.lstat(path)
        if stat.S_ISDIR(status.st_mode):
            return bool(os.listdir(path))
    except OSError:
        return os.path.isdir(path)
    return stat.S_ISREG(status.st_mode) or stat.S_ISBLK(status.st_mode)


def _temporary_folders() -> list[str]:
    configured = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    return [os.path.realpath(folder) for folder in ("/tmp", "/var/tmp", configured)]


def _is_in_workspace(path: str, workspaces: list[str], home: str) -> bool:
    # The nearest folder decides, since a home may be in a temporary folder, or hold one.
    parent = os.path.dirname(path)
    enclosing = [folder for folder in (*workspaces, home) if is_within(parent, folder)]
    return max(enclosing, key=len, default="") in workspaces


def _is_wiped(folder: str, deleted: list[str]) -> bool:
    """Tell whether a folder is lost. `rm -rf *` empties it as surely as naming it does."""
    if any(is_within(folder, path) for path in deleted):
        return True
    names = {os.path.basename(path) for path in deleted if os.path.dirname(path) == folder}
    if len(names) <= 2:
        return False
    return all(name in names or name.startswith(".") for name in os.listdir(folder))
