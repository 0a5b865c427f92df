"""Judge a tool call by the rules: its commands, the paths it touches, and the text it writes."""

from __future__ import annotations

import os

from agent_kit.clients import Call
from agent_kit.files import read_text
from agent_kit.guard.finding import Finding
from agent_kit.project import Project, is_within
from agent_kit.rules.rule import Hit, Rule, rules_on


def judge(rules: list[Rule], call: Call, finding: Finding, project: Project) -> list[Hit]:
    """Return the rules that a call would break. The finding has what the guard saw in it."""
    hits = []
    if call.questions > 1:
        hits += [Hit(rule) for rule in rules_on(rules, "question")]
    reads = list(call.reads)
    if shell := finding.shell:
        from agent_kit.rules import commands
        from agent_kit.rules.reads import files_shown

        hits += commands.judge(rules, shell, project)
        if shell.may_destroy_files():
            from agent_kit.rules import deletions

            hits += deletions.judge(rules, shell, project)
        reads += files_shown(shell)
        # What a command appends is all that is known of the file, so nothing counts as removed.
        rules_on_additions = [rule for rule in rules if not rule.fields.get("removed")]
        for path, text in commands.texts_written(shell):
            hits += _judge_text(rules_on_additions, project.relative(path), read_text(path), text)
    for path in call.paths:
        before = read_text(path)
        hits += _judge_text(rules, project.relative(path), before, call.applied_to(before))
    hits += _judge_paths(rules_on(rules, "read"), reads, project)
    hits += _judge_paths(rules_on(rules, "write"), list(finding.writes), project)
    return hits


def _judge_text(rules: list[Rule], name: str, before: str, after: str) -> list[Hit]:
    if name.startswith("../"):
        return []
    from agent_kit.rules import texts

    return texts.judge(rules, texts.Text(name, before, after))


def _judge_paths(rules: list[Rule], paths: list[str], project: Project) -> list[Hit]:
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
