"""The gate on what a pull request would publish."""

from __future__ import annotations

from agent_kit import git
from agent_kit.workflow.gates import GateResult

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence

MAX_COMMITS = 200


def no_secrets(evidence: Evidence) -> GateResult:
    """Every commit counts: a secret that a later one removes is still pushed."""
    from agent_kit.rules import secrets

    project = evidence.project
    commits = _commits_to_ship(project.root) if evidence.head else []
    missing = secrets.in_change(project, "")
    for commit in commits[:MAX_COMMITS]:
        for hit in secrets.in_change(project, commit):
            missing.append(f"{hit} It is in commit {commit[:7]}, which the person has to rewrite.")
    searched = "this branch's commits"
    if len(commits) > MAX_COMMITS:
        searched = f"the latest {MAX_COMMITS} of this branch's {len(commits)} commits"
    return GateResult(missing, [f"No secret was found in the files, or in {searched}."])


def _commits_to_ship(root: str) -> list[str]:
    """Return the commits that the trunk lacks, pushed or not. With no trunk, the unpushed ones."""
    excluded = _trunks(root) or ["--remotes"]
    return git.run(root, "rev-list", "--no-merges", "HEAD", "--not", *excluded, "--").split()


def fork_point(root: str) -> str:
    """Return the latest commit that the trunk has too, or else the upstream. Empty with neither."""
    return git.ask_line(root, "merge-base", "HEAD", *(_trunks(root) or ["@{upstream}"]))


def _trunks(root: str) -> list[str]:
    branch = git.ask_line(root, "branch", "--show-current")

    def existing(*names: str) -> list[str]:
        return [name for name in names if name != branch and git.resolve(root, name)]

    return existing("origin/HEAD", "origin/main", "origin/master") or existing("main", "master")
