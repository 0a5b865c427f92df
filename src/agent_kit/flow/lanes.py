"""Lanes: independent steps built at once, each in its own worktree, and merged one at a time."""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.flow import clock, engine, lane_guard, progress, session, trees
from agent_kit.flow.evidence import Evidence
from agent_kit.flow.position import Position
from agent_kit.flow.run import log
from agent_kit.guard.paths import CACHES, stem
from agent_kit.plan import Step
from agent_kit.project import Project
from agent_kit.wording import listed

LANE_GATES = ["step-green", "no-regression", "committed"]


def open_(at: Position, ids: list[str]) -> str:
    run, evidence = at.run, Evidence(at)
    if "repeats" not in at.phase.rules or clock.is_short(run):
        raise KitError("Lanes open in the Build phase of a day of two hours or more.")
    steps = [_step(at, id) for id in dict.fromkeys(ids)]
    if len({*run.lanes, *ids}) > evidence.config.max_lanes:
        raise KitError(
            f"At most {evidence.config.max_lanes} lanes at once (max_lanes in .claude/guard.json)."
        )
    _require_settled(at, evidence)
    for step in steps:
        if step.id in run.lanes or not at.is_ready(step):
            raise KitError(
                f"Step {step.id} is in a lane already, or comes after a step that is not done."
            )
        for id, lane in run.lanes.items():
            if shared := [a for a in step.paths for b in lane["paths"] if _overlap(a, b)]:
                raise KitError(
                    f"Steps {id} and {step.id} both own {shared[0]}. Build them one after the "
                    "other."
                )
        lane = {"paths": step.paths, "tests": step.test_files(), "base": trees.head(at.project)}
        run.lanes[step.id] = {**lane, "owner": step.owner, "agent": "", "root": ""}

    trees.worktrees_folder(at.project)  # where the client will put the builders
    said = []
    for step in steps:
        log(at.project, run, f"Lane opened: {step}")
        if step.owner:
            branch = f"lane-{step.id}-{os.urandom(2).hex()}"
            run.lanes[step.id]["root"] = trees.add_worktree(at.project, branch)
            said.append(
                f"Lane {step.id} is {step.owner}'s, in {run.lanes[step.id]['root']}. They commit "
                "there."
            )
    if count := sum(not step.owner for step in steps):
        said.append(
            f'Start {count} `builder` agent(s) at once, each with the prompt "Build your lane." The'
            " kit gives each its step."
        )
    return "\n".join(
        [*said, f"When a lane is finished: `{at.project.command('lane merge STEP')}`."]
    )


def _step(at: Position, id: str) -> Step:
    for step in at.open_steps():
        if step.id == id:
            return step
    raise KitError(f"There is no open step {id} in PLAN.md.")


def _overlap(one: str, other: str) -> bool:
    """Nesting counts, and so does letter case: on most laptops they are the same file."""
    one, other = (os.path.join(stem(path).lower(), "") for path in (one, other))
    return one.startswith(other) or other.startswith(one)


def _require_settled(at: Position, evidence: Evidence) -> None:
    """Lanes start from a commit and land on one."""
    if files := evidence.changed_code(trees.head(at.project)):
        raise KitError(
            f"Commit these first, as a lane sees only what is committed: {listed(files)}."
        )
    if at.run.merged or evidence.changed_code(at.run.base):
        raise KitError(f"Finish the step in hand first: `{at.project.command('check')}`.")


def bind(at: Position, agent: str, there: Project) -> str:
    """Give a builder that has just started the next lane that has none, and its instructions."""
    lanes = at.run.lanes
    own = [id for id in lanes if lanes[id]["agent"] == agent]
    # The client removes the worktree of a builder that ended without a change.
    free = own or [id for id in lanes if not os.path.isdir(lanes[id]["root"])]
    if not free or there.root == at.project.root:
        return (
            "No lane is waiting for you, or you have no worktree. Change nothing, and report that."
        )
    lane, step = lanes[free[0]], _step(at, free[0])
    lane.update(agent=agent, root=there.root)
    lines = [
        f"Your lane is step {step}",
        *step.details,
        (
            f"Write only within {', '.join(step.paths)}, in {there.root}. When its tests pass, "
            f"commit, then run `{at.project.command('check')}`."
        ),
    ]
    if trees.head(there) != lane["base"]:
        lines.append(
            "Your worktree is not at the lane's start. First run: git checkout --detach "
            f"{lane['base']}"
        )
    return "\n".join(lines)


def _evidence(at: Position, id: str) -> Evidence:
    root = at.run.lanes.get(id, {}).get("root")
    if not root or not os.path.isdir(root):
        raise KitError(
            f"Lane {id} has no worktree. Start a builder for it, or drop it: "
            f"`{at.project.command(f'lane drop {id}')}`."
        )
    return Evidence(at, Project(root, at.project.home), _step(at, id))


def check(at: Position, id: str) -> tuple[bool, str]:
    evidence = _evidence(at, id)
    missing = _strays(evidence) or engine.judge(evidence, LANE_GATES)[1]
    if missing:
        return False, "\n".join([f"Lane {id}: not yet.", *(f"- {each}" for each in missing)])
    return (
        True,
        f"Lane {id} is ready to merge. Report that, with anything the integrator should note.",
    )


def _strays(evidence: Evidence) -> list[str]:
    """The real diff against the owned paths: a script can write what the guard never saw."""
    lane, project = evidence.run.lanes[evidence.step.id], evidence.project
    # To settle a conflict a lane merges the main branch, whose changes are not its own.
    fork = git.run(project.root, "merge-base", "HEAD", trees.head(evidence.at.project)).strip()
    options = ("-z", "--name-only", "--no-renames")
    listing = git.run(project.root, "diff", *options, fork, evidence.tree)
    names = listing.split("\0")[:-1]
    files = [os.path.relpath(name, project.prefix).replace(os.sep, "/") for name in names]
    if strays := [
        file
        for file in files
        if not lane_guard.owns(lane, file) and set(file.split("/")).isdisjoint(CACHES)
    ]:
        paths = ", ".join(lane["paths"])
        return [f"Outside the lane's paths ({paths}): {listed(strays)}. Undo that."]
    return []


def merge(at: Position, id: str) -> str:
    run, project, own = at.run, at.project, _evidence(at, id)
    _require_settled(at, Evidence(at))
    if missing := _strays(own) or engine.judge(own, ["committed"])[1]:
        raise KitError("\n".join([f"Lane {id} is not merged.", *missing]))
    commit = own.head
    _try_merge(own, commit)
    if id not in session.require(project).run.lanes:  # it was cut while the tests ran
        raise KitError(session.MOVED_ON)
    _land(project, commit, f"Merge step {own.step}")
    own.note_checks(own.results)
    log(project, run, f"Lane merged: {own.step}")
    run.merged = id
    # A person's worktree is theirs to remove: git would delete the ignored files in it.
    if not run.lanes.pop(id)["owner"]:
        _remove_worktree(project, own.project.root)
    return f"Lane {id} is merged.\n\n{progress.prompt(at)}"


def _try_merge(own: Evidence, commit: str) -> None:
    """Merge and test in a scratch checkout."""
    id, trial = own.step.id, own.checkout(trees.head(own.at.project))
    kept = f"The lane is kept in {own.project.root}, and this checkout is untouched."
    author = ("-c", "user.name=trial", "-c", "user.email=trial@invalid")
    try:
        git.run(trial, *author, "merge", "--no-edit", "--no-gpg-sign", commit)
    except KitError as error:
        raise KitError(
            f"Lane {id} conflicts with this branch. {kept} Merge this branch into it "
            f"there.\n{error}"
        ) from None
    own.results = own.run_tests(trial)
    if missing := engine.judge(own, ["step-green", "no-regression"])[1]:
        raise KitError("\n".join([f"A trial merge of lane {id} fails. {kept}", *missing]))


def _land(project: Project, commit: str, message: str) -> None:
    try:
        git.run(project.root, "merge", "--no-ff", "-m", message, commit)
    except KitError:
        # One of the project's git hooks may have refused the commit, with the files merged.
        if read_text(f"{project.git_dir}/MERGE_HEAD").strip() == commit:
            git.run(project.root, "merge", "--abort")
        raise


def _remove_worktree(project: Project, root: str) -> None:
    """Nothing is forced, so whatever is not merged stays."""
    branch = (git.ask(root, "branch", "--show-current") or "").strip()
    top = (git.ask(root, "rev-parse", "--show-toplevel") or "").strip()
    if git.ask(project.root, "worktree", "remove", top) is not None and branch:
        git.ask(project.root, "branch", "--delete", branch)


def drop(at: Position, id: str) -> str:
    if id not in at.run.lanes:
        raise KitError(f"There is no lane {id}.")
    root = at.run.lanes.pop(id)["root"]
    log(at.project, at.run, f"Lane dropped: step {id}")
    kept = f" Its work stays in {root}." if root else ""
    return f"Lane {id} is closed, and its step is open again.{kept}"
