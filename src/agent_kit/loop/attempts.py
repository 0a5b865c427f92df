"""Give one step to several fresh clients, each in its own worktree, and rank what they built."""

from __future__ import annotations

import re

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.flow import trees
from agent_kit.flow.evidence import Evidence
from agent_kit.flow.gates import changes, tests
from agent_kit.loop import passes
from agent_kit.loop.client import Client
from agent_kit.project import Project


def compare(project: Project, client: Client, count: int) -> bool:
    """Nothing is merged. Returns whether the best attempt passes its tests within its paths."""
    at = passes.begin(project, "next")  # never saved: it only lends the gates their context
    step = at.plan.open_step()
    if not step or not step.tests or not step.paths:
        raise KitError("PLAN.md needs an open step with Tests and Paths.")
    at.run.lanes[step.id] = {"base": at.run.good}
    prompt = "\n".join(
        [
            f"Build this step, tests first, within its tests and paths. Do not commit.\n{step}",
            *step.details,
        ]
    )
    ranked = []
    for number in range(1, count + 1):
        if not client.has_time():
            break
        branch = f"attempt-{at.run.id[-4:]}-{number}"
        root = trees.add_worktree(project, branch)
        client.run(prompt, root)
        own = Evidence(at, Project(root, project.home), step)
        try:
            failing = len(tests.step_green(own) + tests.regressions(own, own.results))
        except KitError:
            failing = 1
        strays = len(changes.outside_paths(own))
        counts = git.run(root, "diff", "--shortstat", own.base, own.tree)
        size = sum(map(int, re.findall(r"(\d+) (?:ins|del)", counts)))
        # One commit holds it all, even if the client made some of its own.
        commit = git.run(root, "commit-tree", own.tree, "-p", own.base, "-m", step.title).strip()
        git.run(root, "reset", "--quiet", commit)
        ranked.append((failing, strays, size, branch))
    for place, (failing, strays, size, branch) in enumerate(sorted(ranked), 1):
        client.say(
            f"{place}. {branch}: {failing} test faults, {strays} files outside its paths, {size} "
            "lines changed"
        )
    if not ranked or any(min(ranked)[:2]):
        client.say("No attempt passes its tests within its paths.")
        return False
    client.say(
        f"To take the best: git cherry-pick --no-commit {min(ranked)[3]}, then /next for its "
        "review."
    )
    return True
