"""The commands about guarded files, locks, rules and tests. Each docstring is its help."""

from __future__ import annotations

import argparse
import json
import os
import sys

from agent_kit import locking
from agent_kit.clients import Call, Event
from agent_kit.config import Config
from agent_kit.errors import KitError
from agent_kit.evaluate import evaluate
from agent_kit.guard import locks
from agent_kit.guard.refusals import REFUSALS
from agent_kit.journal import restore, watch
from agent_kit.journal.state import WATCH
from agent_kit.policy import Policy
from agent_kit.project import LOCKS, Project
from agent_kit.shell import UNKNOWN


def _paths(project: Project, operands: list[str]) -> list[str]:
    paths = [project.relative(operand) for operand in operands]
    for operand, path in zip(operands, paths):
        if path.split("/")[0] == "..":
            raise KitError(f"{operand} is outside the project, {project.root}.")
    return paths


def explain(project: Project, asked: argparse.Namespace) -> bool:
    """show what the guard sees in a shell command and what it decides, without running it"""
    policy = Policy(project)
    event = Event("before_tool", os.getcwd(), "")
    event.calls = [Call("", " ".join(asked.words))]
    finding = evaluate(event, project, policy)
    if finding.error:
        raise finding.error
    for path, tree in finding.writes.items():
        name = path if project.relative(path).startswith("..") else project.relative(path)
        below = " and all below it" if tree and os.path.isdir(path) else ""
        print(f"writes   {name.replace(UNKNOWN, '*')}{below}")
    if finding.verdict:
        print(f"{finding.verdict:<9}{finding.reason}")
    elif finding.reads_only:
        print("allow    It only reads.")
    else:
        print("allow    No guarded write can be seen in it. The watch checks afterwards.")
    for warning in finding.warnings:
        print(f"warn     {warning}")
    if policy.errors:
        print(policy.errors, file=sys.stderr)
    return True


def lock(project: Project, asked: argparse.Namespace) -> bool:
    """lock test files, so that only a person's /unlock lets them change"""
    print(locking.lock(project, _paths(project, asked.paths)))
    return True


def verify(project: Project, asked: argparse.Namespace) -> bool:
    """check the locked tests, the policy and the rules, for CI and pre-commit"""
    files = locks.require(project)
    faults = [
        f"{path} is locked, but {how}. Restore it from git, "
        f"or have a person type /unlock {path} and commit {LOCKS}."
        for path, how in locks.broken(project, files).items()
    ]
    if LOCKS in watch.unresolved(WATCH.load(project)):
        faults.append(
            f"A command changed {LOCKS}. Run `{project.command('restore')}`, "
            "or have a person type /unlock."
        )
    config = Config(project)
    faults += filter(None, [config.error])
    passed = f"The policy is valid. Locked files: {len(files)}, all unchanged."
    notes: list[str] = []
    if asked.base or asked.staged:
        from agent_kit.rules import verdict

        broken, notes = verdict.of_diff(project, config.rules, asked.base or "HEAD", asked.staged)
        faults += broken
        notes += [
            f"Lock lifted or renewed: {path}" for path in locks.moved(project, asked.base or "HEAD")
        ]
        passed += " The diff breaks no rule."
    if asked.json:
        summary = faults[-1] if faults else passed
        fields = {"ok": not faults, "faults": faults, "notes": notes, "summary": summary}
        print(json.dumps(fields, indent=2))
    else:
        print("\n".join([*notes, *(faults or [passed])]))
    return not faults


def restore_(project: Project, asked: argparse.Namespace) -> bool:
    """undo what the agent's commands did to guarded files, or any change to the named ones"""
    report, whole = restore.restore(project, _paths(project, asked.paths))
    print("\n".join(report))
    return whole


def refusals(project: Project, asked: argparse.Namespace) -> bool:
    """list the latest refusals on this machine"""
    rows = REFUSALS.load(project).get("refusals", [])
    print("\n".join(f"{row['at']}  {row['verdict']:<4}  {row['path']}" for row in rows) or "None.")
    return True
