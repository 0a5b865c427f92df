"""/step while a workflow runs: approve, answer, cut, override, pause or abandon."""

from __future__ import annotations

import os
import re

from agent_kit import durations, protecting
from agent_kit.build_day import clock, modes, opening
from agent_kit.clients import Decision
from agent_kit.control import active, change_command, hooks, more_time
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.step import Step
from agent_kit.wording import duration
from agent_kit.workflow import cards, engine, plain_words, prompt_file, prompts, timeline
from agent_kit.workflow.position import Position, Span
from agent_kit.workflow.state import storage
from agent_kit.workflow.workspace import Workspace

MIN_REASON = 4  # characters, for an override


def handle(position: Position, text: str, decision: Decision) -> str:
    """Carry out `/step text`, and return what the agent should do now."""
    run = position.run
    if not text:
        return _approve_or_go_on(position, decision)
    settings_lines = position.kind.card_lines(position)
    window = position.kind.build_window(position)
    confirmation = _run_subcommand(position, text)
    if not confirmation:
        return answer(position, text, decision)
    timeline.add(position.project, run, confirmation)
    decision.to_person.append(confirmation)
    if _is_only_a_setting(position, text, window):
        cards.restate(position, settings_lines)
        decision.stop_reason = "Done, with no need to call the model. /step goes on."
        if run.approvals.pending and run.approvals.pending["shown"]:
            decision.stop_reason = "Done. The card still waits, and /step approves it."
    elif not run.times.paused_at:
        _withdraw_card(position, decision)
    return f"{confirmation}\n{prompts.current(position)}"


def _is_only_a_setting(position: Position, text: str, window_before: Span) -> bool:
    """Tell whether a subcommand leaves the agent's task and the gates' findings as they were."""
    if not re.match(r"(?i)allow|mode|protect", text):
        return False
    return vars(position.kind.build_window(position)) == vars(window_before)


def _withdraw_card(position: Position, decision: Decision) -> None:
    if position.run.approvals.pending:
        decision.to_person.append("The card is withdrawn, unapproved. A new one follows a check.")
    position.run.approvals.stop_waiting()


def answer(position: Position, text: str, decision: Decision) -> str:
    """Take the person's words as an answer or an amendment. They approve nothing."""
    run = position.run
    timeline.add(position.project, run, f"Said: {text}")
    if not run.is_build_day:
        if run.approvals.pending:  # a playbook has no PROMPT.md to keep the answer
            run.notes.replace("answer", [[text]])
    elif not run.request and not prompt_file.request(position.project):
        prompt_file.capture_request(position, text)
    _withdraw_card(position, decision)
    return prompts.after_amendment(position)


def _approve_or_go_on(position: Position, decision: Decision) -> str:
    approvals = position.run.approvals
    approvals.withdraw_question()
    card = approvals.pending
    if position.run.times.paused_at:
        confirmation = _resume(position)
        timeline.add(position.project, position.run, confirmation)
        decision.to_person.append(confirmation)
    elif card:
        workspace = Workspace(position)
        if changed := cards.changed_since(card, workspace):
            approvals.stop_waiting()
            decision.tell_both(f"Nothing was approved: {changed} changed after the card was shown.")
        elif card["shown"]:
            decision.to_person.append(f"Approved: {card['decision']}.")
            return cards.approve(card, workspace)
        else:
            decision.to_person.append("Nothing is approved yet. Here is the card again.")
            decision.to_person.append(hooks.show_waiting_card(position, card))
            return "The kit has shown the person the waiting card again. Say so, and end your turn."
    elif position.stops_for_person():
        decision.to_person.append("No card is waiting, so nothing was approved. The work goes on.")
    return engine.keep_time(position) or prompts.current(position)


def _run_subcommand(position: Position, text: str) -> str:
    """Carry out such as `pause` or `cut 3`, and say what it did. Empty if the text is none."""
    run = position.run
    word, _, rest = text.partition(" ")
    word = word.lower().rstrip(":")
    rest = rest.strip()
    if word == "pause" and not rest:
        run.times.pause()
        return "Paused. /step goes on."
    if word == "resume" and not rest and run.times.paused_at:
        return _resume(position)
    if word == "allow" and not rest:
        run.allow_commands(True)
        work = "the day" if run.is_build_day else f"this /{run.main_workflow}"
        return f"The test command, git add and git commit need no permission until {work} ends."
    if word == "protect" and (path := protecting.typed_path(position.project, rest)):
        return protecting.protect(position.project, path)
    if word == "override":
        return _override(position, rest[:300])
    if word == "cut" and re.fullmatch(r"[\d, ]*", rest):
        named = [position.plan.step(step_id) for step_id in re.findall(r"\d+", rest)]
        return _cut(position, named or list(position.cut_order()[:1]), "the person's choice")
    if word == "uncut" and re.fullmatch(r"[\d, ]*", rest):
        return more_time.uncut(position, re.findall(r"\d+", rest))
    if word == "extend" and run.is_build_day and (minutes := _minutes_to_extend(rest)):
        return more_time.extend(position, minutes)
    if word == "park" and not rest:
        return _cut(position, [position.next_step()], "parked")
    if word == "examples" and rest:
        return _hold_back_examples(position, rest)
    if run.is_build_day:
        return _set_time_or_mode(position, text)
    return ""


def _minutes_to_extend(typed: str) -> int:
    """Read what follows "extend". Zero for an amendment, such as "extend the report to June"."""
    length = re.sub(r"(?i)^(?:the )?build\b ?", "", typed)
    if not length:
        return more_time.DEFAULT_MINUTES
    return durations.parse_minutes(length)


def _resume(position: Position) -> str:
    run = position.run
    message = f"Resumed after {duration(run.times.resume())}."
    run.approvals.mark_shown(False)  # a card is shown again before it can be approved
    if run.is_build_day:
        return f"{message} The demo is now at {clock.time_of_day(run.times.demo_at)}."
    return message


def _override(position: Position, reason: str) -> str:
    failure = position.run.gates.last_failure
    if not failure or len(reason) < MIN_REASON:
        raise KitError(
            "An override needs a gate that has just failed, and a reason: /step override REASON"
        )
    label = position.label()
    position.run.gates.override(failure.gate, label, reason)
    return plain_words.describe_override(position, failure.gate, label, reason)


def _cut(position: Position, chosen: list[Step | None], reason: str) -> str:
    open_steps = position.open_steps()
    steps = [step for step in chosen if step and step in open_steps]
    if not steps or len(steps) < len(chosen):
        ids = ", ".join(step.id for step in open_steps)
        raise KitError(f"Name a step that is open: {ids or 'none is'}.")
    for step in steps:  # the list grows: whatever builds on a cut step goes with it
        steps += [later for later in open_steps if step.id in later.after and later not in steps]
    message = f"Cut: {'; '.join(map(str, steps))}."
    if position.next_step() in steps and _has_unfinished_code(position):
        message += f" Set its unfinished code aside with `{position.project.command('park')}`."
    engine.cut(position, steps, reason)
    return message


def _has_unfinished_code(position: Position) -> bool:
    commit = position.run.baselines.last_good_commit
    return bool(commit and Workspace(position).changed_code(commit))


def _hold_back_examples(position: Position, typed: str) -> str:
    project = position.project
    path = os.path.realpath(project.path(os.path.expanduser(typed.strip("\"'"))))
    if not os.path.exists(path) or not project.relative(path).startswith(".."):
        raise KitError(
            f"{path} has to exist, and be outside the project, where no search finds it."
        )
    position.run.acceptance.set_examples({"path": path})
    return (
        "The held-back examples will run once, at the freeze. They are not for the agent to read."
    )


def _set_time_or_mode(position: Position, text: str) -> str:
    run = position.run
    settings = opening.settings_only(text)
    if not settings:
        return ""
    if settings.demo_at:
        run.times.set_demo(settings.demo_at)
    new_modes = settings.modes
    if modes.says_new_or_existing(new_modes):
        run.set_modes(new_modes)
    elif new_modes:
        run.set_modes([run.modes[0], *new_modes])
    demo = clock.time_of_day(run.times.demo_at)
    return " ".join([f"The demo is at {demo}.", *modes.describe(run.modes)])


def abandon(project: Project, decision: Decision) -> str:
    """Leave a change, or else end the workflow, even one whose own file is broken."""
    run = storage.load_running(project)
    if not run:
        raise KitError(active.idle(project))
    try:
        position = active.position_of(project, run)
        if run.change.interrupted:
            message = change_command.abandon(position)
        else:
            message = engine.end(position, "abandoned")
        active.save(position)
    except KitError:
        message = "The workflow is abandoned."
        run.end("abandoned")
        storage.save(project, run)
        if run.is_build_day:
            from agent_kit.build_day import board

            board.write(project, None)
    first_sentence = message.partition(".")[0]
    decision.to_person.append(f"{first_sentence}. Every file stays as it is.")
    return message
