"""Rules on where a command may delete a whole folder."""

from __future__ import annotations

import os

from agent_kit.project import Project, is_within
from agent_kit.rules.rule import Hit, Rule, rules_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Place = Literal["repo", "home", "elsewhere"]


def judge(rules: list[Rule], deleted: list[str], project: Project) -> list[Hit]:
    """Return the rules that are broken by removing these paths with all below them."""
    folders = [path for path in deleted if os.path.isdir(path) and not os.path.islink(path)]
    if not folders:
        return []
    home = os.path.realpath(os.path.expanduser("~"))
    repository = project.root.removesuffix(os.sep + project.prefix)
    workspaces = [repository, *project.roots(), *_temporary_folders()]
    lost: dict[Place, list[str]] = {
        "repo": [root for root in (repository, project.root) if _is_wiped(root, deleted)],
        "home": [],
        "elsewhere": [path for path in folders if not _is_in_workspace(path, workspaces, home)],
    }
    if _is_wiped(home, deleted):
        lost["home"].append(home)
    hits = []
    for rule in rules_on(rules, "delete"):
        for place, paths in lost.items():
            if place in rule.words("places"):
                hits += [Hit(rule, path) for path in paths]
    return hits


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
