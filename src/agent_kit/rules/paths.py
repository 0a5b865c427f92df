"""Rules on the paths that a call reads or writes."""

from __future__ import annotations

import os

from agent_kit.project import Project, is_within
from agent_kit.rules.rule import Hit, Rule


def judge(rules: list[Rule], paths: list[str], project: Project) -> list[Hit]:
    """Return a hit for each path that one of the rules is about."""
    hits = []
    for rule in rules:
        for path in paths:
            if _applies_to(rule, path, project):
                hits.append(Hit(rule, _display_name(path, project)))
    return hits


def _applies_to(rule: Rule, path: str, project: Project) -> bool:
    """Tell whether a rule is about a path, by its own name or by where it leads."""
    aliases = [path]
    if os.path.islink(path):
        aliases.append(os.path.realpath(path))
    # Making a path relative is slow, and most globs look only at the file's name.
    if "/" in "".join(rule.words("files") + rule.words("except")):
        names = [project.relative(alias) for alias in aliases]
    else:
        names = [os.path.basename(alias) for alias in aliases]
    if not any(map(rule.covers, names)):
        return False
    if rule.on == "write" and os.path.isdir(path):
        return True
    return rule.matches_file(path)


def _display_name(path: str, project: Project) -> str:
    if is_within(path, project.root):
        return project.relative(path)
    return path
