"""The board's side: an open question, the demo's output, the gaps, and what has happened."""

from __future__ import annotations

import re

from agent_kit.build_day import clock
from agent_kit.build_day.board_markup import Html, fitted, tag
from agent_kit.workflow import plain_words, status, timeline
from agent_kit.workflow.position import Position

LATEST_ENTRIES = 3
OUTPUT_LINES = 8
_IN_A_PERSONS_WORDS = ("Said: ", "Change asked for: ")
# The timeline's entries are written for the driver. These put them into the room's words.
_REWORDINGS = {
    r"^Lane opened:": "Started alongside:",
    r"^Lane merged:": "Brought in:",
    r"^Lane dropped: (.*)": r"No longer built alongside: \1",
    r"\. Its lane's work stays in .*": "",
    r"^(Unfinished work set aside) on .*": r"\1",
    r"^Review: pass": "The review passed it",
    r"^Review: block": "The review found a problem",
    r"^The test command, .*": "Commits no longer wait for permission.",
    r"^(The held-back examples will run once).*": r"\1, at the final checks.",
    r"^Build day abandoned": "The day was stopped",
}


def render(position: Position) -> Html:
    parts = []
    if question := _question(position):
        parts.append(fitted("question", tag("h2", "You decide"), tag("p", question)))
    if gaps := _gaps(position):
        parts.append(fitted("gaps", *gaps))
    if output := position.run.demo.latest_output.strip("\n"):
        parts.append(fitted("output", tag("h2", "What the demo last showed"), *_output(output)))
    return tag("aside", *parts, _timeline(position))


def _question(position: Position) -> str:
    """Return what waits for the person, without the details that only the driver needs."""
    run = position.run
    if run.ended:
        return ""
    failure = run.gates.last_failure
    if run.approvals.question and failure:
        examples = run.acceptance.examples
        if examples.get("failing") and examples["result"] in run.approvals.question:
            return f"{examples['result']}. Accept that, or have it fixed?"
        proof = plain_words.describe_proof(position, failure.gate)
        return f"The work is stuck without {proof}. Go on anyway, or work on it together?"
    return plain_words.without_commands(status.open_decision(position))


def _gaps(position: Position) -> list[Html]:
    run = position.run
    overrides = [
        plain_words.describe_override(position, **override) for override in run.gates.overrides
    ]
    parts = []
    for heading, rows in (("Faked for now", run.demo.stand_ins), ("Not proven", overrides)):
        if rows:
            parts += [tag("h2", heading), *(tag("p", row) for row in rows)]
    return parts


def _output(output: str) -> list[Html]:
    lines = output.splitlines()
    parts = [tag("pre", "\n".join(lines[:OUTPUT_LINES]))]
    if len(lines) > OUTPUT_LINES:
        parts.append(tag('p class="quiet"', f"and {len(lines) - OUTPUT_LINES} more lines"))
    return parts


def _timeline(position: Position) -> Html:
    entries = timeline.read(position.project, position.run)
    # A cut is on record twice: once with its reason, and once as the reply to the command.
    entries = [entry for entry in entries if not entry.text.startswith("Cut: ")]
    if position.run.ended:
        return fitted("timeline", tag("h2", "Timeline"), *_rows(position, entries))
    latest = entries[::-1][:LATEST_ENTRIES]
    return fitted("timeline", tag("h2", "Latest"), *_rows(position, latest))


def _rows(position: Position, entries: list[timeline.Entry]) -> list[Html]:
    rows = []
    for entry in entries:
        time = tag("time", clock.time_of_day(entry.time))
        rows.append(tag('div class="entry"', time, tag("p", _for_the_room(position, entry.text))))
    return rows


def _for_the_room(position: Position, text: str) -> str:
    if text.startswith(_IN_A_PERSONS_WORDS):
        return text
    if began := re.fullmatch(r"(.+) began", text):
        return f"{plain_words.phase_name(began[1])} began"
    if stuck := re.fullmatch(r"Stuck in (.+)", text):
        return f"Stuck in {plain_words.describe_place(stuck[1])}"
    if override := re.fullmatch(
        r"Overridden in (.+?): ([\w-]+) \((.*)\)", text
    ):  # an earlier kit's
        return plain_words.describe_override(position, override[2], override[1], override[3])
    for pattern, replacement in _REWORDINGS.items():
        text = re.sub(pattern, replacement, text)
    return plain_words.without_commands(plain_words.without_test_ids(text))
