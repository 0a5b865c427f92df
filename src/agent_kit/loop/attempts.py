"""Give one step to several fresh clients, each in its own worktree, and rank what they built."""

from __future__ import annotations

import re
from typing import NamedTuple

from agent_kit import git
from agent_kit.clients import registry
from agent_kit.control import active
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.loop import passes
from agent_kit.loop.headless import NO_HOOKS, HeadlessClient
from agent_kit.project import Project
from agent_kit.step import Step
from agent_kit.wording import listed
from agent_kit.workflow import branches, checkouts
from agent_kit.workflow.evidence import Evidence, SideBuild
from agent_kit.workflow.gates import changes, regressions, step_proof
from agent_kit.workflow.position import Position


class Attempt(NamedTuple):
    """They sort with the best first."""

    test_faults: int
    files_outside_paths: int
    lines_changed: int
    branch: str


def compare(project: Project, client: HeadlessClient, count: int) -> bool:
    """Return whether the best attempt passes its tests within its paths. Nothing is merged."""
    passes.admit_unattended(project)
    if source := registry.DEFAULT.safety_settings(project).sandbox_source:
        raise KitError(
            f"The sandbox is on in {source}, and ranking would run each attempt's tests outside "
            "it. Run the loop without --attempts: its passes test inside the sandbox."
        )
    position = passes.begin(project, active.NEXT_STEP)  # never saved: the gates only read it
    step = position.plan.open_step()
    if not step or not step.tests or not step.paths:
        raise KitError("PLAN.md needs an open step with Tests and Paths.")
    attempts = []
    for number in range(1, count + 1):
        if client.has_time():
            branch = f"attempt-{position.run.id[-4:]}-{number}"
            attempt = _attempt(position, client, step, branch)
            if not attempt:
                client.report(f"Stopped: {client.fault()}.")
                break
            attempts.append(attempt)
            if not client.ran_hooks:
                client.report(f"Look at {branch}: {NO_HOOKS}.")
    attempts.sort()
    for rank, attempt in enumerate(attempts, 1):
        client.report(
            f"{rank}. {attempt.branch}: {attempt.test_faults} test faults, "
            f"{attempt.files_outside_paths} files outside its paths, "
            f"{attempt.lines_changed} lines changed"
        )
    if not attempts or attempts[0].test_faults or attempts[0].files_outside_paths:
        client.report("No attempt passes its tests within its paths.")
        return False
    client.report(
        f"To take the best: git cherry-pick --no-commit {attempts[0].branch}, then /next for its "
        "review."
    )
    return True


def _attempt(position: Position, client: HeadlessClient, step: Step, branch: str) -> Attempt | None:
    """Return None if the client was at fault, and built nothing."""
    root = checkouts.add_worktree(position.project, branch)
    task = "Build this step, tests first, within its tests and paths. Do not commit."
    client.run("\n".join([task, str(step), *step.details]), root)
    base = position.run.baselines.last_good_commit
    evidence = Evidence(position, SideBuild(Project(root, position.project.home), step, base))
    if client.fault() and not evidence.changed_files(base):
        checkouts.remove_worktree(position.project, root)
        return None
    test_faults = _count_test_faults(evidence)
    outside = changes.files_outside_paths(evidence)
    own_files = ("--", ".", ":!.claude")
    summary = trees.run_git(
        evidence.project, "diff", "--shortstat", base, evidence.tree, *own_files
    )
    lines_changed = sum(map(int, re.findall(r"(\d+) (?:ins|del)", summary)))
    # One commit holds it all, even if the client made some of its own.
    files = evidence.changed_files(base)
    if unfit := branches.unfit_files(evidence.project, base, files):
        client.report(f"Secret or large, so only in {root}: {listed(unfit)}.")
    files = [file for file in files if file not in unfit]
    commit = trees.commit_files(evidence.project, base, files, step.title)
    git.run(root, "reset", "--quiet", commit)
    return Attempt(test_faults, len(outside), lines_changed, branch)


def _count_test_faults(evidence: Evidence) -> int:
    try:
        own_faults = step_proof.step_green(evidence).missing
        return len(own_faults + regressions.find_regressions(evidence, evidence.results))
    except KitError:
        return 1
