"""Decide on a tool call before it runs. The hook and `kit.py explain` both ask here."""

from __future__ import annotations

import os

from agent_kit import open_runs
from agent_kit.clients import Event
from agent_kit.guard import calls
from agent_kit.guard.finding import Finding
from agent_kit.policy import Policy
from agent_kit.project import PLUGIN, Project


def evaluate(event: Event, project: Project, policy: Policy) -> Finding:
    """Judge the event's call by the guarded paths, a running workflow, and the team's rules."""
    finding = calls.judge(event.calls[0], event.cwd, project, policy.scope)
    try:
        _judge_further(event, project, policy, finding)
    except Exception as error:  # a fault in a later judge must not lose a refusal
        finding.error = error
        if finding.verdict == "allow":
            finding.verdict = ""
    return finding


def _judge_further(event: Event, project: Project, policy: Policy, finding: Finding) -> None:
    if open_runs.holder_in_force(project):
        from agent_kit.control import permission

        permission.judge(event, project, policy.config, finding)
    if project.has_critique():
        from agent_kit.critique import lifecycle

        lifecycle.forbid_writes(event, project, finding)
    if any(policy.config.rules.values()):
        from agent_kit.rules import enforce

        rules = policy.config.rules
        enforce.check_call(event.calls[0], project, rules, finding, policy.are_rules_off)
    if finding.verdict != "deny" and finding.shell and finding.shell.destroyed:
        _judge_destruction(project, finding.shell.destroyed, finding)
    if finding.verdict != "deny" and event.calls[0].may_call_kit():
        from agent_kit.control import consent

        consent.ask(event, project, policy.config, finding)
    if PLUGIN:
        from agent_kit import plugin

        plugin.allow_review_diff(event, project, finding)


def _judge_destruction(project: Project, destroyed: dict[str, bool], finding: Finding) -> None:
    if present := {path: destroyed[path] for path in destroyed if os.path.lexists(path)}:
        from agent_kit.journal import at_risk

        at_risk.judge(project, present, finding)
