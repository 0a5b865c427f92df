"""The workflow commands that a person types. Only these approve, cut or override."""

from __future__ import annotations

import re

from agent_kit.build_day import opening
from agent_kit.clients import Decision, Event
from agent_kit.control import active, change_command, next_command, seats, set_aside, step_command
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.secrets.display import mask_secrets
from agent_kit.workflow import definition, prompts, report
from agent_kit.workflow.position import Position
from agent_kit.workflow.state import aside, storage
from agent_kit.workflow.state.run import Run

MAX_TYPED = 20_000
_STEERING = ("step", "checkin", active.CHANGE)


def is_command(project: Project, name: str) -> bool:
    return name in _STEERING or definition.exists(project, name)


def handle(event: Event, project: Project, decision: Decision) -> None:
    if not is_command(project, event.name):
        return  # one of the user's own commands
    try:
        if len(event.text) > MAX_TYPED:
            raise KitError(f"That is over {MAX_TYPED:,} characters. Put it in PROMPT.md instead.")
        # The agent has the words as typed. What is kept goes on to the board and into commits.
        typed = event.copy_as(event.kind)
        typed.text = mask_secrets(project, event.text.strip())
        with storage.lock(project):
            decision.to_agent.append(_carry_out(typed, project, decision))
    except KitError as error:
        decision.tell_both(f"Nothing changed. {error}")


def _carry_out(event: Event, project: Project, decision: Decision) -> str:
    """Carry out a typed command, and return what the agent should do now."""
    run = _run_addressed(event, project)
    is_own = bool(run and seats.speaks_to(run, event, project))
    if event.name == "step" and event.text.lower() == "abandon":
        return _abandon(event, project, run, decision)
    if chosen := _chosen_to_resume(event, project, run, is_own):
        if run:
            set_aside.require_room(project, run)
        return set_aside.resume(project, chosen, event, decision)
    if not run or _is_new_task(event, project, run, is_own):
        from agent_kit.control import start

        if run:
            set_aside.require_room(project, run)
        return start.start(event, project, decision)
    position = active.position_of(project, run)
    if event.name != "checkin":
        _take_up(event, project, run, decision)
    prompt = _steer(position, event.name, event.text, decision)
    active.save(position)
    return prompt


def _run_addressed(event: Event, project: Project) -> Run | None:
    """Return the run in force, unless it is another worktree's and this is a task for here."""
    run = storage.load_running(project)
    if not run or storage.home_of(project, run).root == project.root:
        return run
    if event.name in _STEERING or seats.is_in_lane(run, project):
        return run
    return None


def _is_new_task(event: Event, project: Project, run: Run, is_own: bool) -> bool:
    name = event.name
    if name == "step":
        return not run.is_build_day and bool(opening.read(event.text).demo_at)
    if name in _STEERING:
        return False
    if name == active.NEXT_STEP:
        return not is_own and run.workflow != name
    if name != run.workflow:
        return True
    if not is_own:
        return not event.text or event.text != run.request
    # A playbook's proof is reported beside its request, so it cannot take on a second one.
    is_playbook = report.is_playbook(active.position_of(project, run))
    return is_playbook and event.text not in ("", run.request)


def _chosen_to_resume(event: Event, project: Project, run: Run | None, is_own: bool) -> Run | None:
    waiting = aside.runs(project)
    if event.name != "step":
        same = (event.name, event.text)
        if run and (run.workflow, run.request) == same:
            return None
        return next(
            (old for old in waiting if event.text and (old.workflow, old.request) == same), None
        )
    if not waiting or (run and run.times.paused_at and is_own):
        return None
    if match := re.fullmatch(r"(?i)resume(?: +(\d{1,3}))?", event.text):
        number = int(match[1] or 1)
        if not 1 <= number <= len(waiting):
            raise KitError(" ".join(["No task has that number.", *set_aside.waiting(project)]))
        return waiting[number - 1]
    if event.text or is_own:
        return None
    return set_aside.own_latest(event, project)


def _take_up(event: Event, project: Project, run: Run, decision: Decision) -> None:
    if not seats.speaks_to(run, event, project):
        if event.name in _STEERING and event.text and not run.is_build_day:
            raise _is_anothers(run)
        decision.to_person.append(f"This session has taken up {seats.describe(run)}.")
    seats.take_up(run, event, project)


def _is_anothers(run: Run) -> KitError:
    return KitError(
        f"{seats.describe(run)} is another session's. To take it up here, type a bare /step first."
    )


def _abandon(event: Event, project: Project, run: Run | None, decision: Decision) -> str:
    """End this session's own task, and never another's."""
    if run and seats.speaks_to(run, event, project):
        return step_command.abandon(project, decision)
    if displaced := set_aside.own_latest(event, project):
        aside.remove(project, displaced.id)
        message = f"Abandoned: {seats.describe(displaced)}. Every file stays as it is."
        decision.to_person.append(message)
        return message
    if run:
        raise _is_anothers(run)
    raise KitError(active.idle(project))


def _steer(position: Position, name: str, text: str, decision: Decision) -> str:
    if name == "checkin":
        from agent_kit.build_day import check_in

        return check_in.show(position, decision)
    if name == active.CHANGE:
        return change_command.begin(position, text)
    if name == "step":
        return step_command.handle(position, text, decision)
    names_a_step = name == active.NEXT_STEP and next_command.choose_step(position, text)
    if text and not names_a_step:
        return step_command.answer(position, text, decision)
    return prompts.current(position)
