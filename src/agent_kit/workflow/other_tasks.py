"""Tell a run's own work from what else reaches its worktree, which must prove nothing for it."""

from __future__ import annotations

from agent_kit import git
from agent_kit.journal import history, patches, trees
from agent_kit.journal.trees import Difference
from agent_kit.project import Project
from agent_kit.sessions import Session
from agent_kit.testing import old_trees
from agent_kit.workflow.state import aside
from agent_kit.workflow.state.run import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def start_with_arrivals(project: Project, run: Run, now: str) -> str:
    start = run.baselines.start_tree
    commit = run.baselines.start_commit
    if trees.head(project) == commit:
        return start
    return old_trees.with_arrivals(project, start, commit, _own_commits(project, run), now)


def start_with_all_other_work(project: Project, run: Run, now: str) -> str:
    """Return the start with what a merge, another session or a task that is set aside has added."""
    start = start_with_arrivals(project, run, now)
    changed = set(trees.changed(project, start, now))
    changes = []
    if own := {run.session, *run.earlier_sessions} - {""}:
        since = run.baselines.started_at
        changes += agents_edits(project, since, lambda session: session not in own, changed, now)
    for entry in aside.entries(project):
        work = trees.differences(project, entry["start"], entry["work"])
        changes += [change for change in work if change.name in changed]
    for change in changes:
        if patches.is_applied(project, now, change):
            start, _ = patches.applied(project, start, [change])
    return start


def agents_edits(
    project: Project, since: float, is_wanted: Callable[[str], bool], names: set[str], like: str
) -> list[Difference]:
    """Return what the agents of some sessions have done to some files, oldest first."""
    entries = [
        entry
        for entry in history.read(project)
        if entry["by"] == "agent" and entry["at"] > since and entry.get("session")
    ]
    conversations = {entry["session"] for entry in entries}
    wanted = {key for key in conversations if is_wanted(Session(project, key).id)}
    return [
        change
        for entry in entries
        if entry["session"] in wanted
        for change in patches.of_journal(project, entry, names, like)
    ]


def with_work_put_away(project: Project, run: Run, now: str) -> str:
    """Return the working tree with the run's work that is on another branch, or in a stash."""
    own = _own_commits(project, run)
    listing = ("rev-list", "--reverse", "--no-merges", *own, "^HEAD", "--")
    elsewhere = (git.ask(project.root, *listing) or "").split() if own else []
    pairs = [(f"{commit}^", commit) for commit in elsewhere if commit in own]
    for row in (git.ask(project.root, "stash", "list", "--format=%ct %H %P") or "").splitlines():
        made_at, stash, base, _, *untracked = row.split()
        if int(made_at) >= int(run.baselines.started_at):
            pairs += [(base, stash), *(("", files) for files in untracked)]
    for before, after in pairs:
        now, _ = patches.applied(project, now, trees.differences(project, before, after))
    return now


def without_work(project: Project, now: str, work: str, earlier: str) -> tuple[str, list[str]]:
    """Take the changes from `earlier` to `work` out of a tree. Name the files where they stay."""
    undoing = trees.differences(project, work, earlier)
    _, clashes = patches.applied(project, now, undoing)
    possible = [change for change in undoing if change.name not in clashes]
    return patches.applied(project, now, possible)[0], clashes


def _own_commits(project: Project, run: Run) -> set[str]:
    """A day's lanes commit in other worktrees."""
    baselines = run.baselines
    since = baselines.started_at
    return old_trees.made_here(project, baselines.start_commit, since, run.is_build_day)
