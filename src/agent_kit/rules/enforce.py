"""Apply the rules to a call or a stop, and put what is broken into words."""

from __future__ import annotations

import re

from agent_kit.clients import Call, Decision, Event
from agent_kit.conversation import Conversation
from agent_kit.errors import KitError
from agent_kit.guard.finding import Finding
from agent_kit.project import Project
from agent_kit.rules import calls, packs
from agent_kit.rules.rule import Hit, rules_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.rules.rule import Action, RuleSettings

MAX_HITS_SHOWN = 4


def check_call(
    call: Call,
    project: Project,
    settings: RuleSettings,
    finding: Finding,
    only_secrets: bool = False,
) -> None:
    """Add the rules that a call would break to the guard's finding."""
    if finding.verdict == "deny":
        return
    try:
        rules = packs.load_rules(project, settings)
        if only_secrets:
            rules = [rule for rule in rules if rule.on == "read" or rule.fields.get("secret")]
        hits = calls.judge(rules, call, finding, project)
    except KitError as error:
        finding.notices.append(str(error))
        reason = f"The team's rules could not be checked, so a person decides. {error}"
        finding.refuse("ask", reason)
        return
    if denials := _with_action(hits, "deny"):
        rule = denials[0].rule
        finding.refuse("deny", _describe(denials), denials[0].place, f"rule {rule.id}")
        finding.lesson = f"{rule.fields['reason']} {rule.fields.get('instead', '')}"
    elif questions := _with_action(hits, "ask"):
        rule = questions[0].rule
        finding.refuse("ask", _describe(questions), questions[0].place, f"rule {rule.id}")
    if warnings := _with_action(hits, "warn"):
        finding.warnings.append(_describe(warnings))


def check_stop(event: Event, project: Project, settings: RuleSettings, decision: Decision) -> None:
    """Judge the reply, and the uncommitted change after a turn that changed code."""
    rules = packs.load_rules(project, settings)
    hits = [Hit(rule) for rule in rules_on(rules, "question") if _count_questions(event.text) > 1]
    conversation = Conversation(project, event.session)
    if conversation.has_worked() and project.git_dir and rules_on(rules, "change"):
        from agent_kit.rules.change import Change

        change_hits = Change(project.root).judge_as_whole(rules)
        if conversation.update("rules", _describe(change_hits)):  # each is said once
            hits += change_hits
    denials = _with_action(hits, "deny")
    if denials and not event.was_sent_back:
        decision.set_verdict("deny", _describe(denials))
        hits = [hit for hit in hits if hit.rule.action != "deny"]
    if hits:
        decision.to_person.append(_describe(hits))


def _with_action(hits: list[Hit], action: Action) -> list[Hit]:
    return [hit for hit in hits if hit.rule.action == action]


def _describe(hits: list[Hit]) -> str:
    lines = list(dict.fromkeys(str(hit) for hit in hits))
    shown = lines[:MAX_HITS_SHOWN]
    if len(lines) > MAX_HITS_SHOWN:
        shown.append(f"...and {len(lines) - MAX_HITS_SHOWN} more.")
    return "\n".join(shown)


def _count_questions(reply: str) -> int:
    """Count the question marks that end a sentence, outside code."""
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "code", reply)
    return len(re.findall(r"[^\s?]\?[*_]*(?:\s|$)", prose))
