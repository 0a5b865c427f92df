"""Judge a tool call by the rules: its commands, the paths it touches, and the text it writes."""

from __future__ import annotations

import os

from agent_kit.clients import Call
from agent_kit.files import read_text
from agent_kit.guard.finding import Finding
from agent_kit.project import Project
from agent_kit.rules import paths, reads
from agent_kit.rules.rule import Hit, Rule, rules_on
from agent_kit.secrets import MASK_START

MASK_RULE = "masked-value"


def judge(rules: list[Rule], call: Call, finding: Finding, project: Project) -> list[Hit]:
    """Return the rules that a call would break. The finding has what the guard saw in it."""
    hits = []
    if call.questions > 1:
        hits += [Hit(rule) for rule in rules_on(rules, "question")]
    if shell := finding.shell:
        from agent_kit.rules import commands

        hits += commands.judge(rules, shell, project)
        if shell.may_destroy_files():
            from agent_kit.rules import deletions

            hits += deletions.judge(rules, shell, project)
        # Only the last text that a command writes to a file is known, so nothing counts as removed.
        rules_on_additions = [rule for rule in rules if not rule.fields.get("removed")]
        for path, text in commands.texts_written(shell):
            before = read_text(path)
            after = text if path in shell.destroyed else before + text
            hits += _judge_text(rules_on_additions, path, before, after, project)
    for path in call.paths:
        before = read_text(path)
        hits += _judge_text(rules, path, before, call.applied_to(before), project)
    hits += reads.judge(rules_on(rules, "read"), call, finding, project)
    hits += paths.judge(rules_on(rules, "write"), list(finding.writes), project)
    if _writes_mask(call, finding):
        hits = [hit for hit in hits if hit.rule.id != MASK_RULE]
        hits += [Hit(rule) for rule in rules if rule.id == MASK_RULE]
    return hits


def _judge_text(
    rules: list[Rule], path: str, before: str, after: str, project: Project
) -> list[Hit]:
    name = project.relative(path)
    if name.startswith("../"):
        return []
    from agent_kit.rules import texts

    hits = texts.judge(rules, texts.Text(name, before, after))
    other_hits = [hit for hit in hits if not hit.rule.fields.get("secret")]
    if hits != other_hits and _stays_out_of_git(path, project):
        return other_hits
    return hits


def _stays_out_of_git(path: str, project: Project) -> bool:
    from agent_kit.secrets import locations, searches

    if not project.git_dir:
        return locations.is_secret_file(path)
    return searches.is_ignored(os.path.realpath(path))


def _writes_mask(call: Call, finding: Finding) -> bool:
    """Tell whether a call may put the mask where a secret was: in any file, by any program."""
    if call.command:
        return MASK_START in call.command and not finding.reads_only
    for path in call.paths:
        new_texts = [call.content or "", *(edit.new for edit in call.edits)]
        if any(MASK_START in text for text in new_texts):
            before = read_text(path)
            return call.applied_to(before).count(MASK_START) > before.count(MASK_START)
    return MASK_START in call.tool_input
