"""Turn broken rules into what the hooks and `verify` say."""

from __future__ import annotations

import re

from agent_kit.clients import Call, Decision, Event
from agent_kit.conversation import Conversation
from agent_kit.errors import KitError
from agent_kit.guard.finding import Finding
from agent_kit.project import Project
from agent_kit.rules import book, calls
from agent_kit.rules.book import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHOWN = 4


def said(hits: list[Hit]) -> str:
    lines = list(dict.fromkeys(map(str, hits)))
    return "\n".join(
        lines[:SHOWN] + ([f"...and {len(lines) - SHOWN} more."] if lines[SHOWN:] else [])
    )


def before(call: Call, project: Project, choice: dict[str, Any], finding: Finding) -> None:
    if finding.verdict == "deny":
        return
    try:
        hits = calls.judge(book.load(project, choice), call, finding, project)
    except KitError as error:
        finding.notices.append(str(error))
        finding.refuse(
            "ask", f"The team's rules could not be checked, so a person decides. {error}"
        )
        return
    for action in ("deny", "ask"):
        if own := [hit for hit in hits if hit.rule.action == action]:
            rule = own[0].rule
            finding.refuse(action, said(own), own[0].place, f"rule {rule.id}")
            if action == "deny":
                finding.lesson = f"{rule.given['reason']} {rule.given.get('instead', '')}"
    if warnings := [hit for hit in hits if hit.rule.action == "warn"]:
        finding.warnings.append(said(warnings))


def at_stop(event: Event, project: Project, choice: dict[str, Any], decision: Decision) -> None:
    """The reply, and the uncommitted change after a turn that changed code. Each is said once."""
    rules = book.load(project, choice)
    hits = [Hit(rule) for rule in book.each(rules, "question") if _questions(event.text) > 1]
    worked = Conversation(project, event.session).has_worked()
    if worked and project.git_dir and any(book.each(rules, "change")):
        from agent_kit.rules.change import Change

        found = Change(project.root).whole(rules)
        hits += found if Conversation(project, event.session).update("rules", said(found)) else []
    if binding := [hit for hit in hits if hit.rule.action == "deny" and not event.was_sent_back]:
        decision.set_verdict("deny", said(binding))
    if others := [hit for hit in hits if event.was_sent_back or hit.rule.action != "deny"]:
        decision.to_person.append(said(others))


def _questions(reply: str) -> int:
    """Question marks that end a sentence, outside code."""
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "code", reply)
    return len(re.findall(r"[^\s?]\?[*_]*(?:\s|$)", prose))


def of_diff(
    project: Project, choice: dict[str, Any], base: str, staged: bool
) -> tuple[list[str], list[str]]:
    """For `verify`: the faults, and the warnings and new waivers."""
    from agent_kit import git
    from agent_kit.rules import texts
    from agent_kit.rules.change import INDEX, Change

    rules = book.load(project, choice)
    # Only this branch's own work, if the base has moved on since.
    start = (git.ask(project.root, "merge-base", "--end-of-options", base, "HEAD") or base).strip()
    change = Change(project.root, start, INDEX if staged else "")
    hits = change.secret_files(rules) + change.new_text(rules) + change.whole(rules)
    hits += [
        Hit(rule, name)
        for rule in book.each(rules, "write")
        for name in change.files
        if rule.covers(name)
    ]
    notes = [f"Warning: {hit}" for hit in hits if hit.rule.action != "deny"]
    notes += [
        f"New waiver: {each}" for text in change.texts() for each in texts.new_waivers(rules, text)
    ]
    return [str(hit) for hit in hits if hit.rule.action == "deny"], notes
