"""The protected files that differ from a base, by the base's policy as well as today's."""

from __future__ import annotations

from agent_kit import git
from agent_kit.config import Config, scope_of
from agent_kit.guard.paths import Guarded
from agent_kit.project import POLICY, Project
from agent_kit.wording import listed

_MOST_NAMED = 50  # of each kind of change
_VERBS = {"A": "added", "D": "deleted"}  # by git's status letter


def describe(project: Project, config: Config, base: str, staged: bool) -> list[str]:
    """Return a line for each way in which inputs changed, and for protection that was dropped."""
    old_policy, staged_policy = git.objects(project.root, [f"{base}:./{POLICY}", f":0:./{POLICY}"])
    old = scope_of(old_policy)
    new = scope_of(staged_policy) if staged else config.scope({})
    guards = [Guarded(project.root, scope) for scope in (old, new)]
    by_verb: dict[str, list[str]] = {}
    for path, status in sorted(_statuses(project, base, staged).items()):
        if any(guarded.kind(path) == "protected" for guarded in guards):
            by_verb.setdefault(_VERBS.get(status, "changed"), []).append(path)
    lines = [f"Input {verb}: {listed(paths, _MOST_NAMED)}" for verb, paths in by_verb.items()]

    opened = [entry for entry in old["protected"] if entry not in new["protected"]]
    opened += [entry for entry in new["allowed"] if entry not in old["allowed"]]
    if opened and old_policy is not None:
        lines.append(f"{POLICY} drops or allows: {listed(opened, _MOST_NAMED)}")
    return lines


def _statuses(project: Project, base: str, staged: bool) -> dict[str, str]:
    """Return git's status letter for each changed path. A rename is a deletion and an addition."""
    statuses = {}
    options = ["-z", "--name-status", "--relative", "--no-renames"]
    if staged:
        options.append("--cached")
    else:
        untracked = git.run(project.root, "ls-files", "-z", "--others", "--exclude-standard")
        statuses = dict.fromkeys(untracked.split("\0")[:-1], "A")
    fields = git.run(project.root, "diff", *options, "--end-of-options", base, "--").split("\0")
    statuses.update(zip(fields[1::2], fields[::2]))
    return statuses
