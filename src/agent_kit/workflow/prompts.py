"""What the agent is told to do now. It hears nothing about any other phase."""

from __future__ import annotations

from agent_kit.step import Step
from agent_kit.workflow import definition, status
from agent_kit.workflow.position import Position, shared_path

MAX_PROMPT = 2000
MIN_CONTEXT = 80  # characters that are kept of the lines before the task, however long that is
_PAUSED = "The day is paused. Do only what the person asks, until they type /step."
_TO_SAVE_A_REPLY = (
    "Add `--stop` to that check, and say in the same message what the person should know: a pass "
    "then shows their card and ends your turn."
)
_AT_LAST_STEP = (
    "This is your last step for now, so add `--stop` to its check, and say in the same message "
    "what the person should know, such as what is untested. A pass then hands over to them."
)
AFTER_STOP = (
    "The kit shows the person their card. Unless their answer follows this, end your turn with no "
    "more words: only their typed /step approves it."
)
_DOCUMENT = (
    "Write this step's document, within its paths. It needs no tests and no review. In the same "
    'batch as your last edit, run `{kit} check --commit "MESSAGE"`.'
)
_WORKS_ALREADY = (
    "Its tests pass already. Finish anything that it still lacks. In the same batch, start the "
    '`reviewer` agent in the foreground and run `{kit} check --commit "MESSAGE"`.'
)
_AFTER_MERGE = (
    "Its lane is merged. Unless this batch does so already, start the `reviewer` agent in the "
    "foreground and then run `{kit} check`, in one batch. "
    'If you have a blocker to fix, add `--commit "MESSAGE"`.'
)
_BUILT_EARLIER = (
    "This step is built already: its tests pass, and fail without that work. Start the `reviewer` "
    'agent, fix any blocker, then run `{kit} check --commit "MESSAGE"`.'
)
_WHILE_TEAMMATES_BUILD = (
    "Nothing else can be built until a teammate's lane is merged, so end your turn. When the "
    "person says that one is ready, in one batch: `{kit} lane merge STEP`, the `reviewer` agent in "
    "the foreground, and `{kit} check`. If they want you to build it: `{kit} lane drop STEP`."
)
_IF_A_BUILDER_IS_GONE = (
    "If a builder is gone: `{kit} lane drop STEP`. Start nothing else meanwhile."
)


def current(position: Position) -> str:
    """Return the prompt for where the run stands."""
    run = position.run
    if run.times.paused_at:
        return _PAUSED
    kit = position.project.command("").strip()
    if card := run.approvals.pending:
        waiting = (
            f"The person now decides: {card['decision']}. Sum it up in a few lines and end "
            "your turn; the kit shows them a card. Only their typed /step approves it. If they ask "
            f"for a change, make it and run `{kit} check` again."
        )
        return _with_closing(position, waiting)
    task = _fill_in_kit(_task(position), kit)
    if position.kind.has_clock and position.stops_for_person():
        task += f"\n{_TO_SAVE_A_REPLY}"
    elif _is_agents_last_step(position):
        task += f"\n{_AT_LAST_STEP}"
    task = _with_closing(position, task)
    context = "\n".join([_heading(position), *_context(position)])
    room = max(MIN_CONTEXT, MAX_PROMPT - 1 - len(task))
    return f"{context[:room]}\n{task}"


def after_amendment(position: Position) -> str:
    """Return the prompt for when the person has answered instead of approving."""
    reminder = "Nothing is approved yet. Act on what the person typed, then check again."
    return f"{reminder}\n{current(position)}"


def how_to_merge(position: Position) -> str:
    command = position.project.command
    lane_ids = position.run.lanes.of_builders
    merge = command(f"lane merge {' '.join(lane_ids)}")
    return (
        f"When the builders have reported, in one batch: `{merge}`, the `reviewer` agent in the "
        f"foreground, and `{command('check')}`. A pass brings in the next lane."
    )


def _is_agents_last_step(position: Position) -> bool:
    if not position.kind.has_clock or not position.phase.repeats:
        return False
    own_steps = [step for step in position.open_steps() if not position.is_teammates(step)]
    step = position.next_step()
    # One that comes after a teammate's step has to wait for them.
    waiting = {other.id for other in position.open_steps() if position.is_teammates(other)}
    waiting.discard(position.run.lanes.merged)
    others = [other for other in own_steps if other != step and waiting.isdisjoint(other.after)]
    return bool(step) and not others


def _with_closing(position: Position, text: str) -> str:
    if position.kind.closing:
        return f"{text}\n{position.kind.closing}"
    return text


def _heading(position: Position) -> str:
    if deadline := position.kind.deadline(position):
        return f"{status.title(position)}, until {deadline}."
    return f"{status.title(position)}."


def _task(position: Position) -> str:
    """Return the phase's prompt, unless lanes have left only one thing to do."""
    run = position.run
    if run.change.interrupted:
        return position.phase.prompt
    if run.lanes.merged:
        return _AFTER_MERGE
    if position.is_waiting_for_lanes():
        if run.lanes.of_builders:
            return f"{how_to_merge(position)} {_IF_A_BUILDER_IS_GONE}"
        return _WHILE_TEAMMATES_BUILD
    if run.baselines.built_earlier:
        return _BUILT_EARLIER
    step = position.current_step()
    if not step or not position.phase.repeats:
        return position.phase.prompt
    task = position.phase.prompt
    if step.proof == "document" and not step.tests:
        task = _DOCUMENT
    elif position.works(step):
        task = _WORKS_ALREADY
    ready = _steps_for_lanes(position)
    if len(ready) > 1 and step.id in ready:
        task += (
            f"\nSteps {', '.join(ready)} share no paths, so they could be lanes. For that, in one "
            f"batch: `{{kit}} lane open {' '.join(ready)}`, then a `builder` agent for each, in "
            'the foreground, with the prompt "Build your lane."'
        )
    return task


def _fill_in_kit(text: str, kit: str) -> str:
    """Put the kit's command in place of {kit}. A long one is given only once."""
    filled = text.replace("{kit}", kit)
    if len(filled) <= definition.MAX_PROMPT or "{kit}" not in text:
        return filled
    return f"{text.replace('{kit}', 'KIT')}\nKIT stands for: {kit}"


def _context(position: Position) -> list[str]:
    """Return what the agent needs to know for the task, the most needed first."""
    run = position.run
    if position.is_waiting_for_lanes():
        return [f"Lanes open: {', '.join(run.lanes.open)}.", *_steps_behind_lanes(position)]
    lines = position.kind.prompt_lines(position)
    if run.request and not position.kind.has_clock:  # a day has its request in PROMPT.md
        lines.append(f"Asked for: {run.request[:300]}")
    for kind, notes in run.notes.by_kind.items():
        if notes and kind != "inherited":
            newest_first = [" ".join(words)[:100] for words in reversed(notes)]
            lines.append(f"Noted, {kind}: {'; '.join(newest_first)}")
    if run.change.interrupted and run.change.touched:
        touched = [str(step) for step in position.steps if step.id in run.change.touched]
        lines.append(f"Touched: {'; '.join(touched)}")
    if step := position.current_step():
        tests = ", ".join(step.tests) or "none, as it is a document"
        lines.append(f"Step {step}. Tests: {tests}. Paths: {', '.join(step.paths)}.")
        lines += _teammates_lanes(position)
    elif run.steps.chosen and (chosen := position.next_step()):
        lines.append(f"The step is {chosen}.")
    if position.phase.commit and not run.lanes.merged:
        lines.append(f"This phase's commit: {position.phase.commit}")
    return lines


def _steps_behind_lanes(position: Position) -> list[str]:
    lines = []
    for step in position.open_steps():
        clash = position.lane_that_shares_a_path(step)
        if clash and step.id not in position.run.lanes.open:
            lines.append(f"Step {step.id} waits for lane {clash[0]}, which has {clash[1]}.")
    return lines


def _teammates_lanes(position: Position) -> list[str]:
    return [
        f"{lane['owner']} builds step {step_id}. Once it is ready, between your steps: "
        f"`{position.project.command(f'lane merge {step_id}')}`."
        for step_id, lane in position.run.lanes.open.items()
        if lane["owner"]
    ]


def _steps_for_lanes(position: Position) -> list[str]:
    if not position.phase.repeats or not position.kind.allows_lanes(position):
        return []
    from agent_kit.config import Config

    apart: list[Step] = []
    for step in position.open_steps():
        is_available = position.is_ready(step) and position.is_free(step)
        taken = [path for other in apart for path in other.paths]
        if is_available and not position.works(step) and not shared_path(step.paths, taken):
            apart.append(step)
    return [step.id for step in apart][: Config(position.project).max_lanes]
