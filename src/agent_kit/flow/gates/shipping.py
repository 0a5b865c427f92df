"""The gate on what a pull request would publish."""

from __future__ import annotations

from agent_kit import git
from agent_kit.flow import trees
from agent_kit.flow.evidence import Evidence
from agent_kit.rules import secrets

MAX_COMMITS = 200


def no_secrets(evidence: Evidence) -> list[str]:
    """Every commit counts: a secret that a later one removes is still pushed."""
    root = evidence.project.root
    commits = _own_commits(root) if trees.head(evidence.project) else []
    missing = []
    for commit in ["", *commits[:MAX_COMMITS]]:
        where = f" It is in commit {commit[:7]}, which the person has to rewrite." if commit else ""
        missing += [f"{hit}{where}" for hit in secrets.in_change(evidence.project, commit)]
    latest = f"the latest {MAX_COMMITS} of " if len(commits) > MAX_COMMITS else ""
    evidence.shown.append(
        f"None in the working tree, or in {latest}this branch's {len(commits)} commits."
    )
    return missing


def _own_commits(root: str) -> list[str]:
    """Those that the trunk lacks, pushed or not. With no trunk, those that no remote has."""
    branch = (git.ask(root, "branch", "--show-current") or "").strip()

    def existing(*names: str) -> list[str]:
        return [n for n in names if n != branch and git.ask(root, "rev-parse", "--verify", "-q", n)]

    trunks = existing("origin/HEAD", "origin/main", "origin/master") or existing("main", "master")
    others = trunks or ["--remotes"]
    return git.run(root, "rev-list", "--no-merges", "HEAD", "--not", *others, "--").split()
