"""The workflow commands that a person types. Only these approve, cut or override."""

from __future__ import annotations

from agent_kit.clients import Decision, Event
from agent_kit.control import active, change_command, next_command, step_command
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.secrets.display import mask_secrets
from agent_kit.workflow import definition, prompts, report
from agent_kit.workflow.position import Position
from agent_kit.workflow.state import storage

MAX_TYPED = 20_000


def is_command(project: Project, name: str) -> bool:
    return name in ("step", "checkin") or definition.exists(project, name)


def handle(event: Event, project: Project, decision: Decision) -> None:
    if not is_command(project, event.name):
        return  # one of the user's own commands
    try:
        with storage.lock(project):
            decision.to_agent.append(_carry_out(project, event.name, event.text.strip(), decision))
    except KitError as error:
        decision.tell_both(f"Nothing changed. {error}")


def _carry_out(project: Project, name: str, text: str, decision: Decision) -> str:
    """Carry out `/name text`, and return what the agent should do now."""
    if len(text) > MAX_TYPED:
        raise KitError(f"That is over {MAX_TYPED:,} characters. Put it in PROMPT.md instead.")
    # The agent has the words as typed. What is kept goes on to the board and into commits.
    text = mask_secrets(project, text)
    if name == "step" and text.lower() == "abandon":
        return step_command.abandon(project, decision)
    position = active.current(project)
    if not position:
        from agent_kit.control import start

        return start.start(project, name, text, decision)
    prompt = _steer(position, name, text, decision)
    active.save(position)
    return prompt


def _steer(position: Position, name: str, text: str, decision: Decision) -> str:
    if name == "checkin":
        from agent_kit.build_day import check_in

        return check_in.show(position, decision)
    if name == active.CHANGE:
        return change_command.begin(position, text)
    _refuse_another_task(position, name, text)
    if name == "step":
        return step_command.handle(position, text, decision)
    names_a_step = name == active.NEXT_STEP and next_command.choose_step(position, text)
    if text and not names_a_step:
        return step_command.answer(position, text, decision)
    return prompts.current(position)


def _refuse_another_task(position: Position, name: str, text: str) -> None:
    run = position.run
    if name == run.workflow:
        # A playbook's proof is reported beside its request, so it cannot take on a second one.
        is_another = report.is_playbook(position) and text not in ("", run.request)
    else:
        is_another = name not in ("step", active.NEXT_STEP)
    if not is_another:
        return
    running = f"{position.main_workflow.title} is still running"
    if run.request and not run.is_build_day:
        running += f' ("{run.request[:80]}")'
    raise KitError(f"{running}. Finish it with /step, or type /step abandon.")
