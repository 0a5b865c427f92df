"""After an edit: run the quick checks, and tell the agent each new finding once."""

from __future__ import annotations

import os
from collections import Counter

from agent_kit.clients import Call
from agent_kit.conversation import Conversation
from agent_kit.journal.calls import KITS_TITLE, Calls
from agent_kit.testing.project_tests import ProjectTests
from agent_kit.verify import checks, unreported
from agent_kit.verify.checks import check, running
from agent_kit.verify.finding import Finding

MAX_SHOWN = 10


def after_edits(journal: Calls, tests: ProjectTests, edited: list[str]) -> None:
    """What could not be told is left to the stop, which says why."""
    project = tests.project
    edits = unreported.by_session(project).get(journal.event.session)
    if not edits or not _has_quick_check(tests, edited):
        return
    change = unreported.as_change(tests, edits)
    if not change:
        return
    # The checks act for the agent, so they are followed like one of its commands.
    kits_call = Call(f"checks-{os.getpid()}")
    kits_call.tool = KITS_TITLE
    kits_call.is_kits = True
    journal.begin(kits_call, tests.guarded.scope)
    try:
        report = checks.new_findings(change, quick_only=True)
    finally:
        change.bench.close()
        journal.end(kits_call)
    findings = [finding for finding in report.findings if finding.kind == "check"]
    if untold := _untold(journal, findings):
        lines = [f"- {finding.text}" for finding in untold[:MAX_SHOWN]]
        if len(untold) > MAX_SHOWN:
            lines.append(f"And {len(untold) - MAX_SHOWN:,} more: {project.command('lint')}")
        journal.decision.to_agent.append("\n".join(["New lint findings:", *lines]))


def _has_quick_check(tests: ProjectTests, edited: list[str]) -> bool:
    return any(
        each.concerns(tests.project, file)
        for each in check.find(tests.project, tests.config.checks)
        if running.is_quick(tests.project, each)
        for file in edited
    )


def _untold(journal: Calls, findings: list[Finding]) -> list[Finding]:
    """Return those that the agent has not heard of, on whichever line they were then."""
    conversation = Conversation(journal.project, journal.event.session)
    agent = journal.event.agent
    keys = [finding.text.replace(f":{finding.line}:", ":", 1) for finding in findings]
    before = conversation.load().get(f"checks{agent}")
    conversation.update("checks", keys or None, agent)
    told = Counter(map(str, before) if isinstance(before, list) else ())
    untold = []
    for key, finding in zip(keys, findings):
        told[key] -= 1
        if told[key] < 0:
            untold.append(finding)
    return untold
