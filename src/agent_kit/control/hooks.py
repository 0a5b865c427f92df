"""What a running workflow does when a session starts, between tool calls, and at a stop."""

from __future__ import annotations

import re

from agent_kit.build_day import check_in, schedule
from agent_kit.clients import Decision, Event
from agent_kit.control import active, live_results, seats, set_aside
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.workflow import plain_words, prompts, report, status
from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.position import Position
from agent_kit.workflow.state import storage
from agent_kit.workflow.state.run import Run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.state.decisions import Card


_A_YES = (
    r"(?i)\W*(?:y|yes|yep|yeah|ok|okay|sure|fine|good|great|perfect|agreed?|approved?|lgtm|go"
    r"|looks? (?:good|fine|right)|sounds good|continue|carry on|proceed|do it|next|step)\b"
)


def on_session_start(event: Event, project: Project, decision: Decision) -> str:
    """Return where the workflow stands, for a conversation that does not know."""
    with storage.lock(project):
        position = active.current(project)
        if not position:
            return ""
        if not seats.speaks_to(position.run, event, project):
            if event.name == "startup" and position.project.root == project.root:
                decision.to_person.append(
                    f"{seats.describe(position.run)} is open from another session. To take it up "
                    "here, type /step"
                )
            return ""
        card = position.run.approvals.pending
        if card and card["shown"] and event.name != "compact":  # it is no longer on the screen
            position.run.approvals.mark_shown(False)
            active.save(position)
    return _briefing(position)


def _briefing(position: Position) -> str:
    lines = [status.line(position)]
    if question := position.run.approvals.question:
        lines.append(f"The person was asked: {question}")
    lines.append(prompts.current(position))
    return "\n".join(lines)


def between_calls(event: Event, project: Project, decision: Decision) -> None:
    """Keep the board true, the freeze on time, and the check-ins coming."""
    if event.agent:
        if project.git_dir != project.common_dir:  # it may be building in a lane
            live_results.follow_lanes(project)
        return
    with storage.lock(project):
        position = active.speaking_to(event, project)
        if not position or position.run.times.paused_at:
            return
        if event.kind == "prompt" and not event.proves_person:
            # The person steers from a terminal, which the agent does not see.
            decision.to_agent.append(_briefing(position))
        run = position.run
        before = storage.snapshot(run)
        if event.kind == "prompt" and event.proves_person and run.approvals.pending:
            _explain_approval(event, decision)
            _keep_answer(position, event)
        live_results.take_in(position)
        _note_commands(position, event)
        _keep_time(position, decision)
        decision.to_person += run.take_notices()
        # A typed command comes after its prompt, and may change all that a check-in would say.
        is_typed_command = event.kind == "prompt" and event.text.startswith("/")
        if check_in.is_due(run) and not is_typed_command:
            decision.to_agent.append(check_in.show(position, decision))
        if storage.has_changed(run, before):
            active.save(position)


def _keep_answer(position: Position, event: Event) -> None:
    """Keep words that answer a playbook's card, such as which preview is wanted."""
    from agent_kit.secrets.display import mask_secrets

    is_words = not event.text.startswith("/") and not event.is_notification()
    is_only_a_yes = re.match(_A_YES, event.text) and position.run.notes.of_kind("answer")
    if is_words and not is_only_a_yes and not position.run.is_build_day:
        position.run.notes.replace("answer", [[mask_secrets(position.project, event.text)[:1000]]])


def _explain_approval(event: Event, decision: Decision) -> None:
    """Tell a person who agrees to a card in words how it is approved."""
    if not event.text.startswith("/") and re.match(_A_YES, event.text):
        decision.to_person.append("Nothing is approved yet. To approve the card, type /step")
        decision.to_agent.append(
            "Words approve nothing, and the person has been told to type /step. If they asked for "
            "no change, say so in a line and end your turn."
        )


def after_command(event: Event, project: Project) -> None:
    """Note a command at once, since a check may follow in the same batch."""
    with storage.lock(project):
        position = active.speaking_to(event, project)
        if position and _note_commands(position, event):
            active.save(position)


def _note_commands(position: Position, event: Event) -> bool:
    calls = [call for call in event.calls if call.command and not call.failed]
    if not calls or not any(GATES[name].needs_commands for name in position.phase.gates):
        return False
    from agent_kit.workflow import notes
    from agent_kit.workflow.workspace import Workspace

    tree = Workspace(position).tree
    for call in calls:
        # Of a command in the background, all that is known is that it started.
        text = notes.STARTED + call.command if call.background else call.command
        position.run.notes.note_command(notes.fingerprint(text), tree)
    return True


def _keep_time(position: Position, decision: Decision) -> None:
    """Interrupt the agent only as the time for building runs out."""
    run = position.run
    if not run.is_build_day or not run.baselines.last_good_commit:
        return
    seconds_left = position.kind.build_window(position).end - run.times.current()
    if seconds_left > 0:
        if seconds_left <= schedule.WARNING_SECONDS and not run.times.is_freeze_announced:
            check_in.announce_freeze(position, decision)
        return
    from agent_kit.workflow import engine

    already_cut = len(run.steps.out_of_time)
    if notice := engine.keep_time(position):
        decision.to_agent.append(notice)
    if titles := run.steps.out_of_time[already_cut:]:
        decision.to_person.append(
            f"Time is up for building. Cut: {'; '.join(titles)}. To go on: /step extend MINUTES"
        )


def on_stop(event: Event, project: Project, decision: Decision) -> bool:
    """Show the person what waits for them. Return whether the agent must be left to wait too."""
    with storage.lock(project):
        position = active.current_without_plan(project)
        if not position:
            from agent_kit.workflow import pruning

            if closing_report := storage.take_report(project, seats.session_of(event, project)):
                decision.to_person += [closing_report, *set_aside.waiting(project)]
            pruning.prune_snapshots(project)
            return False
        run = position.run
        if not seats.speaks_to(run, event, project):
            return False
        if run.approvals.pending:
            try:
                decision.to_person.append(show_waiting_card(position, run.approvals.pending))
            except KitError as error:
                decision.to_person.append(str(error))
    if run.approvals.question:
        decision.to_person.append(_question_for_person(run))
    if position.kind.closing and (closing := check_in.missing_closing(position, event.text)):
        decision.to_person.append(closing)
    if _is_waiting(position, event):
        return True
    if report.is_playbook(position):
        decision.to_person.append(
            f"{position.main_workflow.title} has not passed its checks, so it is unverified. /step "
            "goes on, and /step abandon ends it."
        )
    return False


def end_turn_at_card(event: Event, project: Project, decision: Decision) -> None:
    """After `check --stop`, hand over to the person at once. That saves a last reply's request."""
    position = active.current(project)
    if not position or not seats.speaks_to(position.run, event, project):
        return
    card = position.run.approvals.pending
    lanes = position.run.lanes
    has_failed = any(call.failed for call in event.calls)
    if card and not card["shown"]:
        decision.stop_reason = "The card waits for you."
    elif position.is_waiting_for_lanes() and not lanes.of_builders and not has_failed:
        steps = [f"step {step_id} ({lane['owner']})" for step_id, lane in lanes.open.items()]
        decision.stop_reason = f"The work now waits for {', '.join(steps)}. Say when it is ready."
    else:
        return
    on_stop(event, project, decision)


def _question_for_person(run: Run) -> str:
    """Return the question, naming the held-back examples that fail if it is about those.

    The stored question has only their count, since check-ins and `status` repeat it to the agent.
    """
    question = run.approvals.question
    examples = run.acceptance.examples
    if examples.get("failing") and question.startswith(examples["result"]):
        return f"{question}\nThese fail, which the agent is not told: {examples['failing'][:200]}"
    return question


def _is_waiting(position: Position, event: Event) -> bool:
    run = position.run
    asks_a_question = event.text.rstrip(' \n*_"').endswith("?")
    waits_for_person = run.approvals.is_waiting() or bool(run.times.paused_at) or asks_a_question
    return waits_for_person or position.is_waiting_for_lanes() or event.has_background_work


def card_for_terminal(project: Project) -> str:
    """Return the waiting card, which from now on counts as shown. Empty if there is none."""
    with storage.lock(project):
        position = active.require(project)
        if not position.run.approvals.pending:
            return ""
        return _show_card(position, position.run.approvals.pending)


def show_waiting_card(position: Position, card: Card) -> str:
    return f"{_show_card(position, card)}\n/step approves this. /step and some text amends it."


def _show_card(position: Position, card: Card) -> str:
    """Return a card's text and mark it as shown, unless what it covers has changed."""
    from agent_kit.workflow import cards
    from agent_kit.workflow.workspace import Workspace

    approvals = position.run.approvals
    if changed := cards.changed_since(card, Workspace(position)):
        approvals.withdraw_card()
        active.save(position)
        raise KitError(f"{changed} changed after the check. Type /step to have it checked again.")
    approvals.mark_shown(True)
    active.save(position)
    phase = plain_words.phase_name(position.phase.title)
    return "\n".join([f"{phase}. You decide: {card['decision']}.", *card["card"]])
