"""A new task sets its worktree's open one aside, to be resumed."""

from __future__ import annotations

from agent_kit.clients import Decision, Event
from agent_kit.control import active, seats
from agent_kit.errors import KitError
from agent_kit.journal import patches, trees
from agent_kit.project import Project
from agent_kit.wording import listed
from agent_kit.workflow import prompts, timeline
from agent_kit.workflow.position import Position
from agent_kit.workflow.state import aside, storage
from agent_kit.workflow.state.run import Run
from agent_kit.workflow.workspace import Workspace


def open_instead(position: Position, event: Event, decision: Decision) -> None:
    """Make a run the open one of its worktree. The caller holds the lock."""
    project = position.project
    seats.take_up(position.run, event, project)
    earlier = storage.load_running(project)
    if earlier and storage.home_of(project, earlier).root == project.root:
        work = _work_so_far(position, earlier)
        aside.add(project, earlier, work, is_displaced=bool(event.session))
        timeline.add(project, earlier, "Set aside")
        decision.to_person.append(
            f"Set aside: {seats.describe(earlier)}. Its files stay as they are, and /step resume "
            "goes back to it."
        )
    aside.note_moved_on(project, position.run.session)
    active.save(position)


def _work_so_far(position: Position, run: Run) -> str:
    """Return the tree that a run started from, with its own work and no other."""
    from agent_kit.workflow import other_tasks

    project = position.project
    start = run.baselines.start_tree
    if not start:
        return ""
    now = Workspace(position).tree_on_disk
    with_others = other_tasks.start_with_all_other_work(project, run, now)
    own, _ = other_tasks.without_work(project, now, with_others, start)
    return other_tasks.with_work_put_away(project, run, own)


def require_room(project: Project, run: Run) -> None:
    """Raise if a run cannot be set aside: a clock or other people depend on it."""
    if run.is_build_day or run.lanes.open:
        raise KitError(
            f"{seats.describe(run).capitalize()} is still running here. Finish it with /step, end "
            "it with /step abandon, or start this task in another worktree: claude --worktree"
        )


def resume(project: Project, chosen: Run, event: Event, decision: Decision) -> str:
    """Go back to a run that was set aside, and return its prompt. The caller holds the lock."""
    position = active.position_of(project, chosen)
    left_at = aside.find(project, chosen.id)
    decision.to_person.append(f"Resumed: {seats.describe(chosen)}.")
    if left_at["work"] and (mixed := _leave_out_other_work(position, left_at)):
        decision.tell_both(
            f"Other work has since changed the same lines of {listed(mixed)}, so this task's "
            "earlier edits there now count as old code, and prove nothing."
        )
    chosen.approvals.withdraw_card()
    open_instead(position, event, decision)
    aside.remove(project, chosen.id)
    return prompts.current(position)


def _leave_out_other_work(position: Position, left_at: aside.Entry) -> list[str]:
    """Count what changed meanwhile as old code, or another task's test would prove this one.

    Return the files in which the two cannot be told apart.
    """
    from agent_kit.workflow import other_tasks

    project = position.project
    run = position.run
    now = Workspace(position).tree_on_disk
    mixed: set[str] = set()

    def moved(tree: str) -> str:
        new_tree, clashes = other_tasks.without_work(project, now, left_at["work"], tree)
        mixed.update(clashes)
        return new_tree

    run.baselines.move_trees(moved)
    if left_at["commit"] == run.baselines.start_commit:
        run.baselines.note_first_commit(trees.head(project))
    return sorted(mixed)


def follow_displaced(event: Event, project: Project, edited: list[str], decision: Decision) -> None:
    """Keep a session's edits for its task, while another session's has taken that task's place."""
    from agent_kit.workflow import other_tasks

    session = seats.session_of(event, project)
    with storage.lock(project):
        entry = aside.displaced_from(project, session)
        if not entry:
            return
        work = entry["work"]
        if work:
            edits = other_tasks.agents_edits(project, entry["at"], session.__eq__, {*edited}, work)
            for edit in edits:
                work, _ = patches.applied(project, work, [edit])
        aside.note_more_work(project, entry["run"]["id"], work)
    if not entry["is_told"] and (run := own_latest(event, project)):
        decision.tell_both(displaced(run))


def own_latest(event: Event, project: Project) -> Run | None:
    """Return the task that this session was last on, among those that are set aside."""
    session = seats.session_of(event, project)
    return next((run for run in aside.runs(project) if run.session == session), None)


def displaced(run: Run) -> str:
    return (
        f"{seats.describe(run)} is set aside, since another session began a task in this worktree. "
        "It cannot be checked until the person types /step here. To have both open at once, each "
        "needs its own worktree."
    )


def waiting(project: Project) -> list[str]:
    """List what is set aside, and how to resume it."""
    return [
        f"Set aside: {seats.describe(run)}. To go back to it: /step resume {number}"
        for number, run in enumerate(aside.runs(project), 1)
    ]
