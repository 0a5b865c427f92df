"""Judge a tool call by the rules: its commands, the paths it touches, and the text it writes."""

from __future__ import annotations

import os

from agent_kit.clients import Call
from agent_kit.files import read_text
from agent_kit.guard.finding import Finding
from agent_kit.project import Project, is_within
from agent_kit.rules.book import Hit, Rule, each

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State


def judge(rules: list[Rule], call: Call, finding: Finding, project: Project) -> list[Hit]:
    hits = [Hit(rule) for rule in each(rules, "question") if call.questions > 1]
    reads = list(call.reads)
    if shell := finding.shell:
        from agent_kit.rules import commands

        hits += commands.judge(rules, shell, project)
        hits += _deletes(rules, shell, project)
        reads += commands.files_shown(shell)
        # What a command appends is all that is known of the file, so nothing counts as removed.
        adding = [rule for rule in rules if not rule.given.get("removed")]
        for path, text in commands.texts_written(shell):
            hits += _new_text(adding, project.relative(path), read_text(path), text)
    for path in call.paths:
        before = read_text(path)
        hits += _new_text(rules, project.relative(path), before, call.applied_to(before))
    for kind, paths in (("read", reads), ("write", list(finding.writes))):
        for rule in each(rules, kind):
            hits += [
                Hit(rule, _shown(path, project)) for path in paths if _is_about(rule, path, project)
            ]
    return hits


def _new_text(rules: list[Rule], name: str, before: str, after: str) -> list[Hit]:
    from agent_kit.rules import texts

    return [] if name.startswith("../") else texts.judge(rules, texts.Text(name, before, after))


def _shown(path: str, project: Project) -> str:
    return project.relative(path) if is_within(path, project.root) else path


def _is_about(rule: Rule, path: str, project: Project) -> bool:
    """By the path's own name, or by where it leads."""
    paths = [path, os.path.realpath(path)] if os.path.islink(path) else [path]
    has_folders = "/" in "".join(rule.words("files") + rule.words("except"))
    names = [project.relative(one) if has_folders else os.path.basename(one) for one in paths]
    if not any(map(rule.covers, names)):
        return False
    return (rule.on == "write" and os.path.isdir(path)) or rule.matches_file(path)


def _deletes(rules: list[Rule], shell: State, project: Project) -> list[Hit]:
    paths = [path for path in shell.deleted if os.path.isdir(path) and not os.path.islink(path)]
    if not paths:
        return []
    home = os.path.realpath(os.path.expanduser("~"))
    top = project.root.removesuffix(os.sep + project.prefix)
    spare = ("/tmp", "/var/tmp", os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp")
    free = [top, *project.roots(), *map(os.path.realpath, spare)]
    whole = (("repo", top), ("repo", project.root), ("home", home))
    found = [(place, folder) for place, folder in whole if _goes(folder, shell.deleted)]
    for path in paths:
        # The nearest folder decides, since a home may be in a temporary folder, or hold one.
        around = [folder for folder in (*free, home) if is_within(os.path.dirname(path), folder)]
        if max(around, key=len, default="") not in free:
            found.append(("elsewhere", path))
    return [
        Hit(rule, path)
        for rule in each(rules, "delete")
        for place, path in found
        if place in rule.words("places")
    ]


def _goes(folder: str, deleted: list[str]) -> bool:
    """`rm -rf *` empties a folder as surely as naming it does."""
    if any(is_within(folder, path) for path in deleted):
        return True
    names = {os.path.basename(path) for path in deleted if os.path.dirname(path) == folder}
    return len(names) > 2 and all(name in names or name[0] == "." for name in os.listdir(folder))
