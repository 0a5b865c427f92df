"""/critique: a fresh reviewer for each lens, with their findings merged and scored by code.

It is no workflow of its own, so that it can be typed in the middle of one.
"""

from __future__ import annotations

import os
import re

from agent_kit import builtin, store
from agent_kit.clients import Decision, Event
from agent_kit.guard.finding import Finding
from agent_kit.project import Project, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DOCUMENT = "document"
MAX_LINES = 40
_FINDING = r"(?im)^[\W\d]{0,8}(blocker|suggestion)\W{0,3}: *\** *(.+)"
_CONCERN = (
    r"(?im)^[\W\d]{0,8}concern\W{0,3}: *\** *L ?= ?([1-8])\W+I ?= ?([1-8])\W+answered ?="
    r" ?(100|\d\d?)%\W*(.+)"
)


def lens(project: Project, name: str) -> str:
    return builtin.read(project, f"lenses/{name}.md")[:4000].strip()


def begin(event: Event, project: Project, decision: Decision) -> None:
    known = builtin.names_in(project, "lenses", ".md")
    text = re.sub(r"(?i)failure paths?", "failure-paths", event.text.strip())
    words = [text] if os.path.exists(project.path(text)) else re.findall(r"[^\s,]+", text)
    lenses, targets = [], []
    for word in filter(None, (word.strip("@\"'") for word in words)):
        if word.lower() in known:
            lenses.append(word.lower())
        elif word.lower() == "all":
            lenses += [name for name in known if name not in (DOCUMENT, "plan", "benchmark")]
        elif os.path.exists(path := os.path.join(event.cwd, word)):
            targets.append(project.relative(path))
        elif word.lower() != "and":
            lenses_are = f"The lenses are: {', '.join(known)}, and all."
            decision.tell_both(
                f'Nothing was started: "{word}" is neither a file nor a lens. {lenses_are}'
            )
            return
    prose = targets and all(name.endswith((".md", ".txt", ".rst")) for name in targets)
    lenses = list(dict.fromkeys(lenses)) or [DOCUMENT if prose else "correctness"]
    with store.untyped("critique").locked(project) as state:
        state.update(session=event.session, lenses=lenses, targets=targets, agents={}, reports={})
    decision.to_agent.append(
        f'Start {len(lenses)} `reviewer` agent(s) at once, each with the prompt "Critique, as the '
        "kit's note says.\" Wait for all of them, then end your turn with a line or two: the kit "
        "shows the person the merged findings. Change nothing."
    )


def _is_whole(state: object) -> bool:
    names, texts = [str], {str: str}
    shape = {"session": str, "lenses": names, "targets": names, "agents": texts, "reports": texts}
    return store.fits(state, shape)


def brief(event: Event, project: Project) -> tuple[str, bool]:
    """A reviewer's lens, and whether it also needs the diff. Empty if no lens is waiting."""
    with store.untyped("critique").locked(project) as state:
        if not _is_whole(state):
            return "", False
        taken = {*state["agents"].values(), *state["reports"]}
        free = [name for name in state["lenses"] if name not in taken]
        name = state["agents"].get(event.agent) or "".join(free[:1])
        if not name or event.session != state["session"]:
            return "", False
        state["agents"][event.agent] = name
    subject = f"Review {', '.join(state['targets'])}." if state["targets"] else ""
    return f"Look only through this lens.\n{lens(project, name)}\n{subject}", not subject


def record(event: Event, project: Project) -> bool:
    """Whether this was one of the critique's reviewers."""
    with store.untyped("critique").locked(project) as state:
        name = state["agents"].pop(event.agent, "") if _is_whole(state) else ""
        if name and re.search(r"(?im)^\W{0,4}verdict", event.text):
            state["reports"][name] = event.text[:20_000]
    return bool(name)


def forbid_writes(event: Event, project: Project, finding: Finding) -> None:
    own = store.untyped("critique").load(project).get("session") == event.session
    if own and any(is_within(path, project.root) for path in finding.writes):
        finding.refuse(
            "deny", "A critique changes nothing. Report, and let the person choose what to fix."
        )


def drop(event: Event, project: Project) -> None:
    state = store.untyped("critique").load(project)
    if not _is_whole(state) or state["session"] == event.session:
        os.remove(store.state_path(project, "critique.json"))


def end(event: Event, project: Project, decision: Decision) -> None:
    state = store.untyped("critique").load(project)
    if not _is_whole(state) or event.session != state["session"]:
        return
    unheard = [name for name in state["lenses"] if name not in state["reports"]]
    if unheard and event.has_background_work:
        return
    if unheard and not event.was_sent_back:
        decision.set_verdict(
            "deny",
            f"No reviewer has reported on: {', '.join(unheard)}. Start one `reviewer` for each.",
        )
        return
    drop(event, project)
    lines = _findings(state["reports"]) + _risk(project, state)
    lines += [f"{name}: unverified, as no reviewer reported." for name in unheard]
    lines += [
        f"{name}: the reviewer blocks, in a form that the kit cannot merge:\n{report[:1500]}"
        for name, report in state["reports"].items()
        if re.search(r"(?i)verdict\W+block", report)
        and not re.search(_FINDING, report)
        and not re.search(_CONCERN, report)
    ]
    title = f"Critique ({', '.join(state['lenses'])}):"
    decision.to_person.append("\n".join([title, *(lines or ["No findings."])]))


def _findings(reports: dict[str, str]) -> list[str]:
    """Blockers first. Findings at one place are one finding, with every lens that saw it."""
    merged: dict[str, list[tuple[str, str, str]]] = {}
    for name, report in reports.items():
        for level, text in re.findall(_FINDING, report):
            place = re.match(r"`?(\S+:\d+)", text)
            if text.strip(" .*").lower() != "none":
                merged.setdefault(place[1] if place else text.lower(), []).append(
                    (level.upper(), name, text)
                )
    lines = []
    for group in sorted(map(sorted, merged.values())):
        lines.append(
            f"{group[0][0]} ({', '.join(dict.fromkeys(name for _, name, _ in group))}) "
            f"{group[0][2]}"
        )
        lines += [
            f"    also: {text}"
            for text in dict.fromkeys(text for *_, text in group[1:])
            if text != group[0][2]
        ]
    left = len(lines) - MAX_LINES
    return lines[:MAX_LINES] + ([f"...and {left} more; ask for them."] if left > 0 else [])


def _risk(project: Project, state: dict[str, Any]) -> list[str]:
    """What is left of each concern: likelihood times impact, less the share that is answered."""
    if DOCUMENT not in state["reports"]:
        return []
    found = re.findall(_CONCERN, "\n".join(state["reports"].values()))
    if not found:
        return ["Residual risk: unverified, as the reviewer scored no concern."]
    scored = [
        (
            int(chance) * int(harm) * (100 - int(met)) / 100,
            f"{chance} x {harm}, {met}% answered: {text}",
        )
        for chance, harm, met, text in found
    ]
    total = round(sum(left for left, _ in scored), 1)
    with store.untyped("critique-rounds").locked(project) as rounds:
        history = rounds.setdefault(" ".join(state["targets"]), [])
        trend = f" Earlier rounds: {', '.join(f'{each:g}' for each in history)}." if history else ""
        history[:] = [*history[-4:], total]
    return [
        *(f"{left:5.1f}  {text}" for left, text in sorted(scored, reverse=True)[:15]),
        f"Residual risk: {total:g}.{trend}",
    ]
