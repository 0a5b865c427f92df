"""The board's steps and their checks, with whatever needs attention first."""

from __future__ import annotations

from agent_kit.build_day.board_markup import Html, fitted, tag
from agent_kit.step import Step
from agent_kit.workflow import plain_words, status
from agent_kit.workflow.demo import summary
from agent_kit.workflow.position import Position

# Each state of a step and its label, in the order in which they are shown.
_LABELS = {
    "building": "being built",
    "lane": "being built alongside",
    "broken": "was done, now fails",
    "unverified": "not proven",
    "overridden": "not fully proven",
    "short": "short of its goal",
    "faked": "works with a stand-in",
    "waiting": "to do",
    "unfinished": "not finished",
    "done": "done",
    "refactoring": "reworked",
    "document": "written",
    "cut": "cut",
}
_CHECK_STYLES = {"passed": "pass", "failed": "fail"}
_CHECK_NOTES = {"skipped": " (did not run)", "flaky": " (sometimes fails)"}


def render(position: Position) -> Html:
    if not position.steps:
        notice = tag('p class="quiet"', "The steps and their checks appear with the plan.")
        return tag('section class="work"', notice)
    being_built = _step_being_built(position)
    by_state: dict[str, list[Html]] = {state: [] for state in _LABELS}
    for step in position.steps:
        state = "building" if step is being_built else _state(position, step)
        by_state[state].append(_step(position, step, state))
    parts = [_scores(position)]
    if current := by_state.pop("building"):
        parts.append(fitted("current", *current))
    parts.append(fitted("steps", *(step for steps in by_state.values() for step in steps)))
    return tag('section class="work"', *parts)


def _step_being_built(position: Position) -> Step | None:
    if position.run.ended or position.run.change.interrupted:
        return None
    return position.current_step()


def _state(position: Position, step: Step) -> str:
    standing = status.standing(position, step)
    if standing not in ("open", "in a lane"):
        return standing
    if position.run.ended:
        return "unfinished"
    if standing == "in a lane":
        return "lane"
    return "waiting"


def _scores(position: Position) -> Html:
    """Return the figures that say whether it works."""
    run = position.run
    scores = []
    tally = status.Tally(position)
    if tally.total:
        figure = f"{tally.passed} of {tally.total}"
        scores.append(_score(figure, "checks pass", "pass" if tally.passed == tally.total else ""))
    examples = run.acceptance.examples
    if "result" in examples:
        figure, space, rest = examples["result"].partition(" held-back")
        style = "fail" if examples.get("failing") else "pass"
        scores.append(_score(figure, (space + rest).strip(), style))
    for step in position.steps:
        measurement = run.demo.measurements.get(step.id)
        if measurement and not step.cut:
            caption = f"{measurement['name']} (goal: {measurement['threshold']})"
            style = "pass" if measurement["is_met"] else "fail"
            if summary.rests_on_stand_in(position, step):
                caption += ", with a stand-in"
                if measurement["is_met"]:
                    style = "unsure"
            scores.append(_score(measurement["value"], caption, style))
    return tag('div class="scores"', *scores)


def _score(figure: str, caption: str, style: str) -> Html:
    return tag(f'p class="{style}"', tag("b", figure), " ", tag("span", caption))


def _step(position: Position, step: Step, state: str) -> Html:
    label = _LABELS[state]
    if state == "waiting" and step.priority:
        label = f"{step.priority} do"
    if state == "lane" and (owner := position.run.lanes.open[step.id]["owner"]):
        label = f"being built by {owner}"
    heading = tag("h3", tag("i", step.id), tag("span", step.title), tag("small", label))
    if step.cut:
        return tag('article class="cut"', heading)
    statuses = position.test_statuses(step)
    names = plain_words.check_names(list(statuses))
    rows = []
    for test in sorted(statuses, key=lambda test: statuses[test] == "passed"):
        style = _CHECK_STYLES.get(statuses[test], "unsure")
        rows.append(tag(f'li class="{style}"', names[test] + _CHECK_NOTES.get(statuses[test], "")))
    return tag(f'article class="{state}"', heading, tag("ul", *rows), *_count(statuses))


def _count(statuses: dict[str, str]) -> list[Html]:
    """Return what stands in for a step's checks, where the screen has no room for their names."""
    not_passing = sum(outcome != "passed" for outcome in statuses.values())
    if not not_passing:
        return []
    return [tag('p class="count"', f"{not_passing} of {len(statuses)} not passing")]
