# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""The gate on what a push would publish."""

from __future__ import annotations

from agent_kit import git
from agent_kit.flow.evidence import Evidence
from agent_kit.rules import book
from agent_kit.rules.change import Change


def no_secrets(evidence: Evidence) -> list[str]:
    """Every commit counts: a secret that a later one removes is still pushed."""
    root, rules = evidence.project.root, book.load(evidence.project, evidence.config, ["secrets"])
    branch = (git.ask(root, "branch", "--show-current") or "").strip()
    trunks = [
        name
        for name in ("main", "master")
        if name != branch and git.ask(root, "rev-parse", "--verify", "-q", name)
    ]
    published = ["--remotes"] if git.ask(root, "branch", "--remotes") else trunks
    commits = (
        git.ask(root, "rev-list", "--no-merges", "--max-count=200", "HEAD", "--not", *published)
        or ""
    ).split()
    missing = []
    for commit in ["", *commits]:
        change = Change(root, f"{commit}^", commit) if commit else Change(root)
        where = f" It is in commit {commit[:7]}, which the person has to rewrite." if commit else ""
        missing += [f"{hit}{where}" for hit in change.secret_files(rules) + change.new_text(rules)]
    evidence.shown.append(
        f"None in the working tree, or in the {len(commits)} commits that are not published."
    )
    return missing
