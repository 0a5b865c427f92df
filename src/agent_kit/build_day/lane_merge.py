"""Check a lane's work, and merge it once a trial merge has passed."""

from __future__ import annotations

import os

from agent_kit import git, source
from agent_kit.build_day import lane_fetch, lane_guard, lanes
from agent_kit.errors import KitError
from agent_kit.guard.paths import CACHES
from agent_kit.journal import authorship, trees
from agent_kit.project import Project, relative_path
from agent_kit.wording import listed
from agent_kit.workflow import branches, checkouts, judge, prompts, repository, timeline
from agent_kit.workflow.check import Outcome
from agent_kit.workflow.evidence import Evidence, SideBuild
from agent_kit.workflow.position import Position
from agent_kit.workflow.state import storage
from agent_kit.workflow.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.check import Commit

TEST_GATES = ["step-green", "no-regression"]
COMMIT_GATES = ["committed"]


def check(position: Position, lane_id: str, commit: Commit | None = None) -> Outcome:
    evidence = _evidence(position, lane_id)
    if commit and not _faults(evidence, TEST_GATES):
        commit(evidence)
        evidence = _evidence(position, lane_id)
    missing = _faults(evidence, TEST_GATES + COMMIT_GATES)
    if evidence.has_results():
        judge.record_results(evidence, evidence.results)
    if missing:
        faults = [f"- {fault}" for fault in missing]
        return Outcome(False, "\n".join([f"Lane {lane_id}: not yet.", *faults]))
    return Outcome(
        True,
        f"Lane {lane_id} is ready to merge. Report that, with anything the integrator should note.",
    )


def merge_in_turn(position: Position, wanted: dict[str, str]) -> str:
    """Merge the first of some lanes, and queue the rest. Each may name a branch."""
    state = position.run.lanes
    for lane_id in wanted:
        _evidence(position, lane_id)  # which refuses one that is no lane
    lines = []
    for lane_id, branch in wanted.items():
        if state.merged:
            state.queue(lane_id, branch)
            lines.append(f"Lane {lane_id} is queued: a check merges it once the one before passes.")
        else:
            lines.append(_merge(position, lane_id, branch))
    return "\n".join([*lines, "", prompts.current(position)])


def has_queued_merge(position: Position) -> bool:
    """Tell whether a queued lane's turn has come."""
    run = position.run
    is_between_steps = position.phase.repeats and not run.lanes.merged and not run.ended
    return bool(run.lanes.queued) and is_between_steps and not run.approvals.is_waiting()


def merge_queued(position: Position) -> Outcome:
    """Merge the next lane of the queue. One that is refused leaves the queue, and stays open."""
    lines = []
    has_refusal = False
    while has_queued_merge(position):
        lane_id, branch = position.run.lanes.take_queued()
        try:
            lines.append(_merge(position, lane_id, branch))
        except KitError as error:
            has_refusal = True
            lines.append(f"Lane {lane_id} has left the queue, unmerged. {error}")
    return Outcome(not has_refusal, "\n".join([*lines, "", prompts.current(position)]))


def _merge(position: Position, lane_id: str, branch: str) -> str:
    """Merge a lane. If that fails, the main checkout is untouched."""
    run = position.run
    project = position.project
    lanes.require_settled(Workspace(position))
    evidence = _evidence(position, lane_id)
    has_owner = bool(run.lanes.open[lane_id]["owner"])
    if has_owner:
        lane_fetch.bring_in(position, lane_id, branch)
    elif branch:
        raise KitError(f"Lane {lane_id} is a builder's, and is merged from its worktree.")
    if missing := _faults(evidence, COMMIT_GATES):
        raise KitError("\n".join([f"Lane {lane_id} is not merged.", *missing]))
    commit = evidence.head
    _try_merge(evidence, commit)
    if not _is_still_open(position, lane_id):
        raise KitError(storage.MOVED_ON)
    into = repository.current_branch(project) or "HEAD"  # the form that commit linters accept
    _merge_for_real(project, commit, f"Merge step {evidence.step} into {into}")
    judge.record_results(evidence, evidence.results)
    timeline.add(project, run, f"Lane merged: {evidence.step}")
    run.lanes.note_merged(lane_id)
    if has_owner:
        checkouts.remove_if_unused(project, evidence.project.root)
    elif not authorship.ignored_files_of_others(evidence.project):
        checkouts.remove_worktree(project, evidence.project.root)
    return f"Lane {lane_id} is merged."


def _is_still_open(position: Position, lane_id: str) -> bool:
    """Tell whether the stored run has the lane. It may have been cut while the tests ran."""
    stored = storage.load_running(position.project)
    if not stored:
        return False
    stored.follow_titles({step.id: step.title for step in position.plan.steps})
    return lane_id in stored.lanes.open


def _evidence(position: Position, lane_id: str) -> Evidence:
    lane = position.run.lanes.open.get(lane_id)
    if not lane or not os.path.isdir(lane["root"]):
        drop = position.project.command(f"lane drop {lane_id}")
        raise KitError(
            f"Lane {lane_id} has no worktree. Start a builder for it, or drop it: `{drop}`."
        )
    worktree = Project(lane["root"], position.project.home)
    step = lanes.open_step(position, lane_id)
    position.run.lanes.follow_plan(lane_id, step.paths, step.test_files())
    return Evidence(position, SideBuild(worktree, step, lane["base"]))


def _faults(evidence: Evidence, gates: list[str]) -> list[str]:
    lane = evidence.run.lanes.open[evidence.step.id]
    # The real diff counts: a script can write what the guard never saw.
    files = _files_changed_in_lane(evidence)
    if locked := [file for file in files if file in evidence.locked_files]:
        return [f"The lane changes {listed(locked)}, whose answers are agreed. Put that back."]
    outside = [file for file in files if not lane_guard.owns(lane, file)]
    if outside:
        paths = ", ".join(lane["paths"])
        return [f"Outside the lane's paths ({paths}): {listed(outside)}. Undo that."]
    return judge.run_gates(evidence, gates).missing


def _files_changed_in_lane(evidence: Evidence) -> list[str]:
    worktree = evidence.project
    # To settle a conflict a lane merges the main branch, whose changes are not its own.
    main_head = trees.head(evidence.position.project)
    fork = git.run(worktree.root, "merge-base", "HEAD", main_head).strip()
    options = ("-z", "--name-only", "--no-renames")
    names = trees.run_git(worktree, "diff", *options, fork, evidence.tree).split("\0")[:-1]
    files = [relative_path(name, worktree.prefix) for name in names]
    files = [file for file in files if not file.startswith(trees.KEPT_APART)]
    files = [file for file in files if not source.is_clutter(file)]
    return [file for file in files if not any(part in CACHES for part in file.split("/"))]


def _try_merge(evidence: Evidence, commit: str) -> None:
    """Merge and test in a scratch checkout."""
    lane_id = evidence.step.id
    kept = f"The lane is kept in {evidence.project.root}, and this checkout is untouched."

    def merge_in(root: str) -> None:
        author = ("-c", "user.name=trial", "-c", "user.email=trial@invalid")
        try:
            git.run(root, *author, "merge", "--no-edit", "--no-gpg-sign", commit)
        except KitError as error:
            raise KitError(
                f"Lane {lane_id} conflicts with this branch. {kept} Merge this branch into it "
                f"there.\n{error}"
            ) from None

    with evidence.clean_copy(trees.head(evidence.position.project), merge_in) as trial:
        evidence.results = evidence.suites.in_copy(trial)
    if missing := judge.run_gates(evidence, TEST_GATES).missing:
        raise KitError("\n".join([f"A trial merge of lane {lane_id} fails. {kept}", *missing]))


def _merge_for_real(project: Project, commit: str, message: str) -> None:
    fork = git.run(project.root, "merge-base", "HEAD", commit).strip()
    tracked = set(git.run(project.root, "ls-files", "-z").split("\0"))
    added = [file for file in trees.changed(project, fork, commit) if file not in tracked]
    # git would overwrite an ignored file without a word.
    if in_the_way := [file for file in added if os.path.isfile(project.path(file))]:
        raise KitError(
            f"The lane is not merged: it would overwrite {listed(in_the_way)}, which no commit "
            "keeps. Take that out of the lane, or ask the person to move it away."
        )
    branches.merge(project.root, commit, message)
