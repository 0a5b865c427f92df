"""Apply the rules to a diff, for `kit.py verify`."""

from __future__ import annotations

from agent_kit.project import Project
from agent_kit.rules import packs, texts
from agent_kit.rules.change import INDEX, WORKING_TREE, Change
from agent_kit.rules.rule import Hit, rules_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.rules.rule import RuleSettings


class DiffReport:
    """What `kit.py verify` says of a diff."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self.notes: list[str] = []  # for a person to look at


def check_diff(project: Project, settings: RuleSettings, base: str, staged: bool) -> DiffReport:
    """Judge the change from `base` to the index if `staged`, or else to the working tree."""
    rules = packs.load_rules(project, settings)
    target = INDEX if staged else WORKING_TREE
    change = Change(project.root, base, target)
    hits = change.judge_secret_files(rules)
    hits += change.judge_new_text(rules)
    hits += change.judge_as_whole(rules)
    for rule in rules_on(rules, "write"):
        hits += [Hit(rule, name) for name in change.files if rule.covers(name)]

    report = DiffReport()
    for hit in hits:
        if hit.rule.action == "deny":
            report.faults.append(str(hit))
        else:
            report.notes.append(f"Warning: {hit}")
    for text in change.texts():
        report.notes += [f"New waiver: {waiver}" for waiver in texts.new_waivers(rules, text)]
    return report
