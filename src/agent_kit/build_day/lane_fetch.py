"""Bring what a teammate has pushed from their own machine into their lane's worktree."""

from __future__ import annotations

from agent_kit import git
from agent_kit.build_day import lane_guard
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.wording import listed
from agent_kit.workflow import branches, checkouts
from agent_kit.workflow.position import Position

FETCH_SECONDS = 60
MAX_BRANCHES = 50  # the latest, among which a teammate's is looked for


def bring_in(position: Position, lane_id: str, name: str) -> None:
    """Take the branch of that name. With none, and no work in the worktree, find theirs."""
    root = position.run.lanes.open[lane_id]["root"]
    has_local_work = checkouts.has_own_commits(root)
    if not name and (has_local_work or git.ask_line(root, "status", "--porcelain")):
        return
    failure = _fetch(root)
    if name:
        branch = _named_branch(root, name, failure)
    else:
        branch = _teammates_branch(position, lane_id, failure)
    try:
        if has_local_work:
            branches.merge(root, branch, f"Merge {branch} into lane {lane_id}")
        else:
            git.run(root, "reset", "--quiet", "--keep", branch)
    except KitError as error:
        raise KitError(
            f"{branch} clashes with the work in {root}. Merge it there.\n{error}"
        ) from None


def _fetch(root: str) -> str:
    """Fetch every remote. Return what went wrong, if anything."""
    try:
        git.run(root, "fetch", "--all", "--quiet", seconds=FETCH_SECONDS)
    except KitError as error:
        return f" The fetch failed: {error}"
    return ""


def _named_branch(root: str, name: str, failure: str) -> str:
    remotes = git.run(root, "remote").split()
    candidates = [f"refs/remotes/{remote}/{name}" for remote in remotes]
    for candidate in [*candidates, f"refs/remotes/{name}", f"refs/heads/{name}"]:
        if git.resolve(root, candidate):
            return candidate
    raise KitError(f"There is no branch {name}, here or on a remote.{failure}")


def _teammates_branch(position: Position, lane_id: str, failure: str) -> str:
    """Return the one pushed branch that grew from the day's code and changes the lane's paths."""
    project = position.project
    lane = position.run.lanes.open[lane_id]
    options = ["--no-merged=HEAD", "--sort=-committerdate", f"--count={MAX_BRANCHES}"]
    if start_commit := position.run.baselines.start_commit:
        options.append(f"--contains={start_commit}")
    options.append("--format=%(objectname) %(refname:short)")
    found: dict[str, str] = {}
    for row in git.run(project.root, "for-each-ref", *options, "refs/remotes").splitlines():
        commit, branch = row.split()
        fork = git.ask_line(project.root, "merge-base", "HEAD", commit)
        files = trees.changed(project, fork, commit)
        is_trunk = branch.partition("/")[2] in ("", *branches.TRUNKS)
        if not is_trunk and any(lane_guard.owns(lane, file) for file in files):
            found.setdefault(commit, branch)
    names = list(found.values())
    if len(names) == 1:
        return names[0]
    cause = (
        f"{lane['owner']} has no work in {lane['root']}, and no pushed branch of this one changes "
        f"{', '.join(lane['paths'])}.{failure} Wait for them, or"
    )
    if names:
        cause = f"Several branches change the lane's paths: {listed(names)}. Ask, and"
    command = project.command(f"lane merge {lane_id} BRANCH")
    raise KitError(f"Lane {lane_id} is not merged. {cause} name theirs: `{command}`.")
