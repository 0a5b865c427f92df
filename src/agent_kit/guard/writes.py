"""Refuse the writes that would reach a guarded path."""

from __future__ import annotations

import os

from agent_kit.guard.finding import Finding
from agent_kit.guard.paths import RUNTIME, Guarded
from agent_kit.project import Project, is_within
from agent_kit.shell import UNKNOWN
from agent_kit.shell.paths import spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.paths import Kind, Scope

ADVICE: dict[Kind, str] = {
    "protected": (
        '{path} is protected ("{entry}" in .claude/guard.json), so that the inputs stay as they '
        "were handed over. Read it freely and write results elsewhere. If it really has to "
        "change, ask the person."
    ),
    "locked": (
        "{path} is a locked test: it says what done means, so change the code until it passes. "
        "A further test goes in a new file. If this one is wrong, explain why and ask the person "
        "to type /unlock {path}"
    ),
    "kit": (
        "{path} is part of the kit, which checks your work. Leave it out of this change. If the "
        "kit is in the way, tell the person."
    ),
    "team": (
        "{path} sets the rules that the agent works under, so a person has to agree to this "
        "change. If no one can be asked, describe the change instead."
    ),
}
LESSONS: dict[Kind, str] = {
    "protected": "{entry} is protected: read it, and write results elsewhere.",
    "locked": "{entry} is locked: change the code, not the test.",
}


class _GuardedPath:
    """A guarded path that a write would reach."""

    def __init__(self, name: str, kind: Kind, entry: str = "") -> None:
        self.name = name.replace(UNKNOWN, "*")
        self.kind: Kind = kind
        self.entry = entry


def judge(project: Project, scope: Scope, finding: Finding) -> None:
    """Give the finding a verdict if any of its writes is guarded, in any worktree."""
    worktrees = [Guarded(root, scope) for root in project.roots()]
    for path, is_recursive in finding.writes.items():
        if _is_in_kit_cache(path, project, worktrees):
            # The hooks run what is there. Removing it does no harm, because they rebuild it.
            if not (finding.shell and finding.shell.removes_only(path)):
                name = worktrees[0].relative(path) or path
                _refuse(_GuardedPath(name, "kit", RUNTIME), finding)
        else:
            for target in _targets(path, is_recursive, project, worktrees):
                _refuse(target, finding)
        if finding.verdict == "deny":
            return


def _is_in_kit_cache(path: str, project: Project, worktrees: list[Guarded]) -> bool:
    """Tell whether a path is in the folder of the compiled kit and its remembered interpreter."""
    fold_case = worktrees[0].fold_case
    if "__pycache__" not in fold_case(path):
        return False
    for root in (project.kit, *(worktree.root for worktree in worktrees)):
        for cache in spellings(os.path.join(root, RUNTIME, "__pycache__"), follow=False):
            if is_within(fold_case(path), fold_case(cache)):
                return True
    return False


def _targets(
    path: str, is_recursive: bool, project: Project, worktrees: list[Guarded]
) -> list[_GuardedPath]:
    """List the guarded paths that one write would reach."""
    targets = []
    for worktree in worktrees:
        targets += _targets_in(worktree, path, is_recursive)
    for folder in project.kit_folders():
        if is_within(path, folder) or (is_recursive and is_within(folder, path)):
            targets.append(_GuardedPath(path, "kit"))
    personal_settings = os.path.join(os.path.expanduser("~"), ".claude", "settings.json")
    if os.path.normcase(path) == os.path.normcase(personal_settings):
        targets.append(_GuardedPath(path, "team"))
    return targets


def _targets_in(worktree: Guarded, path: str, is_recursive: bool) -> list[_GuardedPath]:
    relative = worktree.relative(path)
    if relative and (protection := worktree.rule(relative)):
        return [_GuardedPath(relative, protection.kind, protection.entry)]
    if not is_recursive:
        return []
    if relative is None and not is_within(worktree.root, path):
        return []
    targets = []
    for name, _ in worktree.files(relative or ""):
        if protection := worktree.rule(name):
            targets.append(_GuardedPath(name, protection.kind, protection.entry))
            if protection.kind != "team":
                break  # one denial is enough
    return targets


def _refuse(target: _GuardedPath, finding: Finding) -> None:
    reason = ADVICE[target.kind].format(path=target.name, entry=target.entry)
    if target.kind == "team":
        finding.refuse("ask", reason, target.name, target.entry)
        finding.proposed.append(target.name)
    else:
        finding.refuse("deny", reason, target.name, target.entry)
    if target.kind in LESSONS and not finding.lesson:
        finding.lesson = LESSONS[target.kind].format(entry=target.entry)
