"""A run in words: the agent's prompt, the check-in, the status and the handover."""

from __future__ import annotations

import re

from agent_kit.flow import approvals, clock, workflow
from agent_kit.flow.position import MUSTS_ONLY, PROPOSE_CUT, Position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_PROMPT = 2000
CLOSING = 'End each reply with two lines: "Say:" (a sentence for the room) and "Next:".'


def prompt(at: Position) -> str:
    """What the agent should do now, and nothing about any other phase."""
    run, phase, kit = at.run, at.phase, at.project.command("").strip()
    closing = [CLOSING] if run.demo else []
    if run.paused:
        return "The day is paused. Do only what the person asks, until they type /step."
    if run.pending:
        waiting = (
            f"The person now decides: {run.pending['decision']}. Sum it up in a few lines and end "
            "your turn; the kit shows them a card. Only their typed /step approves it. If they ask "
            f"for a change, make it and run `{kit} check` again."
        )
        return "\n".join([waiting, *closing])
    title = _title(at)
    if run.demo and phase.share and not run.outer:
        title += f", until {clock.shown(at.schedule()[phase.id][1])}"
    body = "\n".join([_with_kit(_task(at), kit), *closing])
    facts = "\n".join([f"{title}.", *_work(at)])
    return f"{facts[: max(80, MAX_PROMPT - 1 - len(body))]}\n{body}"


def _title(at: Position) -> str:
    return ": ".join(dict.fromkeys([at.workflow.title, at.phase.title]))


def _task(at: Position) -> str:
    """The phase's prompt, unless lanes have left only one thing to do."""
    if at.run.merged:
        return (
            "Its lane is merged. Start the `reviewer` agent, fix and commit any blocker, then run "
            "`{kit} check`."
        )
    if at.run.lanes:
        return (
            "Merge each as its builder reports, one at a time: `{kit} lane merge STEP`. If a "
            "builder is gone: `{kit} lane drop STEP`. Start nothing else meanwhile."
        )
    return at.phase.prompt


def _with_kit(text: str, kit: str) -> str:
    """Fill in the kit's command; a long one is given once."""
    filled = text.replace("{kit}", kit)
    if len(filled) <= workflow.MAX_PROMPT or "{kit}" not in text:
        return filled
    return f"{text.replace('{kit}', 'KIT')}\nKIT stands for: {kit}"


def _work(at: Position) -> list[str]:
    run, lines = at.run, []
    if run.request and not run.demo:
        lines.append(f"Asked for: {run.request[:300]}")
    for kind, notes in run.notes.items():
        if kind != "inherited" and notes:
            lines.append(
                f"Noted, {kind}: " + "; ".join(" ".join(words)[:100] for words in notes[::-1])
            )
    if run.outer and run.touched:
        touched = "; ".join(str(step) for step in at.steps if step.id in run.touched)
        lines.append(f"Touched: {touched}")
    if run.lanes and not run.merged:
        return [f"Lanes open: {', '.join(run.lanes)}."]
    if step := at.step_in_hand():
        lines.append(
            f"Step {step}. Tests: {', '.join(step.tests)}. Paths: {', '.join(step.paths)}."
        )
    ready = [each.id for each in at.open_steps() if at.is_ready(each) and not at.works(each)]
    if (
        step
        and ready[1:]
        and step.id in ready
        and "repeats" in at.phase.rules
        and not clock.is_short(run)
    ):
        lines.append(f"Steps {', '.join(ready)} are ready; any that share no paths could be lanes.")
    return lines


def in_words(test: str) -> str:
    """A test's id in plain language."""
    name = re.sub(r"^[Tt]est_?", "", re.split(r"::|\.(?=test)", test)[-1])
    return name if " " in name else re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def tally(at: Position) -> tuple[int, int]:
    """How many acceptance checks pass, and how many there are."""
    checks = {
        name: status
        for step in at.steps
        if not step.cut
        for name, status in at.checks(step).items()
    }
    return sum(status == "passed" for status in checks.values()), len(checks)


def line(at: Position, since: int | None = None) -> str:
    """One line of figures. `since` is how many checks passed at the last check-in."""
    run, (passed, total) = at.run, tally(at)
    parts = [at.phase.title if run.demo else _title(at)]
    if total:
        gain = f" ({passed - since:+})" if since is not None and passed != since else ""
        parts.append(f"{passed} of {total} checks pass{gain}")
    if run.demo:
        left, behind = run.demo - clock.moment(run), at.behind()
        parts.append(f"{clock.length(left)} {'left' if left >= 0 else 'over'}")
        pace = f"{clock.length(behind)} behind" if behind >= 60 else "on time"
        parts.append("paused" if run.paused else pace)
    if run.pending or run.question:
        parts.append("waiting for you")
    return " | ".join(parts)


def decision(at: Position) -> str:
    """What waits for the person, if anything."""
    run, order = at.run, at.cut_order()
    if run.pending or run.question:
        return run.question or f"{run.pending['decision'].capitalize()}: /step approves it."
    if not order or not run.building or at.lateness() < PROPOSE_CUT:
        return ""
    offer = f'Drop "{order[0].title}"? Recommended: /step cut {order[0].id}'
    if at.lateness() >= MUSTS_ONLY:
        return f"Musts only, until the day is back on time. {offer}"
    return offer


def checkin(at: Position) -> list[str]:
    run, step = at.run, at.step()
    lines = [f"{clock.shown(clock.moment(run))}  {line(at, run.passed_at_checkin)}"]
    if working := [each.title for each in at.steps if at.works(each)]:
        lines.append(f"Works: {'; '.join(working)}"[:400])
    coming = [each for each in at.open_steps() if each.id in run.lanes]
    coming = [step] if step and (run.merged or not coming) else coming
    if coming and run.building and not run.outer:
        due = clock.moment(run) + max(map(at.seconds_left, coming))
        lines.append(f"Next: {'; '.join(each.title for each in coming)}, by {clock.shown(due)}")
    elif run.demo and not run.outer:
        lines.append(
            f"Next: finish {at.phase.title}, by {clock.shown(at.schedule()[run.phase][1])}"
        )
    if waiting := decision(at):
        lines.append(f"Decide: {waiting}")
    return lines


def card_lines(at: Position) -> list[str]:
    """What a card shows besides its artifacts: the settings at first, and at the end the gaps."""
    run = at.run
    if run.demo and (at.phase is at.workflow.phases[0] or run.carried) and not run.outer:
        times = at.schedule()
        due = [f"{p.title} {clock.shown(times[p.id][1])}" for p in at.phases(at.main) if p.share]
        asking = "need no permission" if run.allow else "ask permission; /step allow ends that"
        return [
            f"Demo at {clock.shown(run.demo)}, in mode {' and '.join(run.modes)}.",
            f"Done by: {', '.join(due)}.",
            f"Tests and commits {asking}.",
        ]
    return handover(at) if at.is_past_building() and not run.outer else []


def handover(at: Position) -> list[str]:
    run, (passed, total) = at.run, tally(at)
    lines = [f"{passed} of {total} acceptance checks pass."] if total else []
    for status, title in (
        ("done", "Proven"),
        ("cut", "Cut"),
        ("unverified", "Ticked but unverified"),
        ("open", "Still open"),
    ):
        if steps := [str(step) for step in at.steps if at.status_of(step) == status]:
            lines.append(f"{title}: {'; '.join(steps)}.")
    if tests := [name for step in at.steps if step.cut for name in at.checks(step)]:
        lines.append(f"Cut tests, which still fail: {', '.join(tests)}.")
    lines += [
        f"Overridden in {each['place']}: {each['gate']} ({each['reason']})."
        for each in run.overrides
    ]
    if "result" in run.examples:
        lines.append(f"{run.examples['result']}.")
    if run.good:
        lines.append(f"Last good commit: {run.good[:10]}.")
    return lines


def status(at: Position) -> dict[str, Any]:
    run, step = at.run, at.step_in_hand()
    return {
        "workflow": run.workflow,
        "phase": run.phase,
        "step": step.id if step else None,
        "modes": run.modes,
        "paused": bool(run.paused),
        "minutes_left": round((run.demo - clock.moment(run)) / 60) if run.demo else None,
        "minutes_behind": max(0, round(at.behind() / 60)),
        "decision": decision(at) or None,
        "void": approvals.void(at),
        "steps": [
            {
                "id": s.id,
                "title": s.title,
                "priority": s.priority,
                "status": at.status_of(s),
                "checks": at.checks(s),
            }
            for s in at.steps
        ],
        "lanes": {
            id: {key: lane[key] for key in ("root", "owner", "paths")}
            for id, lane in run.lanes.items()
        },
        "overrides": run.overrides,
    }
