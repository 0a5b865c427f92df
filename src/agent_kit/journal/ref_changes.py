"""What a call did to HEAD, the branches and the tags, in the form that undo reverses."""

from __future__ import annotations

from agent_kit import git
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Head
    from agent_kit.journal.repository import GitState

BRANCHES = "refs/heads/"
TAGS = "refs/tags/"
_BUILDS_ON_A_BRANCH = ("commit", "rebase", "pull")  # how such a line of its reflog begins


def head_of(state: GitState) -> Head:
    return {"branch": state["branch"], "commit": state["head"], "merging": state["merging"]}


def refs_of(state: GitState) -> dict[str, str]:
    """Return what each branch and tag points at, by its full name."""
    refs = {BRANCHES + name: commit for name, commit in state["branches"].items()}
    for row in state["tags"].splitlines():
        target, _, ref = row.partition(" ")
        refs[ref] = target
    return refs


def describe(ref: str) -> str:
    if ref.startswith(TAGS):
        return f"the tag {ref.removeprefix(TAGS)}"
    return f"the branch {ref.removeprefix(BRANCHES)}"


def between(project: Project, start: GitState, end: GitState) -> dict[str, list[str]]:
    """Return each changed ref, before and after, unless another worktree or a fetch explains it."""
    before = refs_of(start)
    after = refs_of(end)
    changes = {}
    for ref in sorted({*before, *after}):
        if before.get(ref) != after.get(ref):
            changes[ref] = [before.get(ref, ""), after.get(ref, "")]
    if changes.keys() - {BRANCHES + end["branch"]}:
        for ref in checked_out_elsewhere(project):
            changes.pop(ref, None)
    new_tags = {ref for ref in changes if ref.startswith(TAGS) and ref not in before}
    if new_tags:
        for ref in new_tags - _tags_of_local_commits(project):
            del changes[ref]
    return changes


def checked_out_elsewhere(project: Project) -> set[str]:
    """Return the branches that other worktrees are on."""
    row_format = "--format=%(HEAD)%00%(refname)%00%(worktreepath)"
    refs = set()
    for row in (git.ask(project.root, "for-each-ref", row_format, BRANCHES) or "").split("\n"):
        fields = row.split("\0")
        if fields[0] == " " and fields[2]:
            refs.add(fields[1])
    return refs


def _tags_of_local_commits(project: Project) -> set[str]:
    """Return the tags whose commit no remote is known to have."""
    options = ("--format=%D", "--decorate=full", "--no-show-signature", f"--decorate-refs={TAGS}")
    listing = git.ask(project.root, "log", *options, "--tags", "--not", "--remotes", "--")
    return {word.removesuffix(",") for word in (listing or "").split() if word != "tag:"}


def lost(project: Project, changes: dict[str, list[str]]) -> list[str]:
    """List the refs that were deleted, or forced elsewhere, leaving commits that nothing holds."""
    commits = [before for before, _ in changes.values() if before]
    if not commits:
        return []
    listing = git.ask(project.root, "rev-list", *commits, "--not", "--all", "--")
    unreachable = set(commits if listing is None else listing.split())
    refs = []
    for ref, (before, after) in changes.items():
        if before in unreachable and not (after and _was_built_on(project, ref)):
            refs.append(ref)
    return refs


def _was_built_on(project: Project, ref: str) -> bool:
    """Tell an amended or rebased branch, whose work goes on, from one that was overwritten."""
    options = ("-g", "-1", "--no-show-signature", "--format=%gs")
    return git.ask_line(project.root, "log", *options, ref, "--").startswith(_BUILDS_ON_A_BRANCH)
