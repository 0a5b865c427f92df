"""The commands about guarded files, locks and rules. Each public docstring is a command's help."""

from __future__ import annotations

import argparse
import os
import sys

from agent_kit import locking
from agent_kit.clients import Call, Event
from agent_kit.errors import KitError
from agent_kit.evaluate import evaluate
from agent_kit.guard.finding import Finding
from agent_kit.guard.refusals import REFUSALS
from agent_kit.journal import history
from agent_kit.journal.restore import restore_guarded
from agent_kit.policy import Policy
from agent_kit.project import Project
from agent_kit.shell import UNKNOWN


def explain(project: Project, arguments: argparse.Namespace) -> bool:
    """show what the guard sees in a shell command and what it decides, without running it"""
    policy = Policy(project)
    event = Event("before_tool", os.getcwd(), "")
    event.calls = [Call("", " ".join(arguments.words).removeprefix("-- "))]
    finding = evaluate(event, project, policy)
    for path, is_recursive in finding.writes.items():
        print(f"writes   {_describe_write(project, path, is_recursive)}")
    # As in the hook, a refusal stands even if a later check broke.
    if finding.verdict or not finding.error:
        print(_describe_verdict(finding))
    for warning in finding.warnings:
        print(f"warn     {warning}")
    if policy.errors:
        print(policy.errors, file=sys.stderr)
    if finding.error:
        raise finding.error
    return True


def _describe_write(project: Project, path: str, is_recursive: bool) -> str:
    name = project.relative(path)
    if name.startswith(".."):
        name = path
    name = name.replace(UNKNOWN, "*")
    if is_recursive and os.path.isdir(path):
        return f"{name} and all below it"
    return name


def _describe_verdict(finding: Finding) -> str:
    if finding.verdict:
        return f"{finding.verdict:<9}{finding.reason}"
    if finding.reads_only:
        return "allow    It only reads."
    return "allow    No guarded write can be seen in it. The watch checks afterwards."


def lock(project: Project, arguments: argparse.Namespace) -> bool:
    """lock test files, so that only a person's /unlock lets them change"""
    print(locking.lock(project, project_paths(project, arguments.paths)))
    return True


def restore(project: Project, arguments: argparse.Namespace) -> bool:
    """undo what the agent's commands did to guarded files, or any change to the named ones"""
    report = restore_guarded(project, project_paths(project, arguments.paths))
    print("\n".join(report.lines) or "Nothing to restore.")
    discards = [entry for entry in history.read(project) if entry.get("is_discard")]
    if discards and not report.lines:
        undo_command = project.command(f"undo {history.step_name(discards[-1])}")
        print(f"It covers guarded files only. For the work last discarded: {undo_command}")
    return report.succeeded


def refusals(project: Project, arguments: argparse.Namespace) -> bool:
    """list the latest refusals on this machine"""
    logged = REFUSALS.load(project).get("refusals", [])
    for refusal in logged:
        print(f"{refusal['at']}  {refusal['verdict']:<4}  {refusal['path']}")
    if not logged:
        print("None.")
    return True


def project_paths(project: Project, operands: list[str]) -> list[str]:
    """Return the operands as paths from the root. Raise KitError for one that is outside."""
    paths = []
    for operand in operands:
        path = project.relative(operand)
        if path.split("/")[0] == "..":
            raise KitError(f"{operand} is outside the project, {project.root}.")
        paths.append(path)
    return paths
