"""Begin a critique, give each reviewer its lens, collect their reports, and end it."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from agent_kit import builtin, git, review_lines
from agent_kit.clients import Decision, Event
from agent_kit.errors import KitError
from agent_kit.guard.finding import Finding
from agent_kit.project import Project, is_within
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Critique(TypedDict):
        session: str
        lenses: list[str]
        targets: list[str]  # the files to review; with none, the latest change
        agents: dict[str, str]  # the lens of each reviewer at work
        focus: str  # the request as typed, if it has more than lenses and files
        reports: dict[str, str]  # by lens
        unfinished: dict[str, str]  # likewise, those with no verdict


CRITIQUE: StateFile[Critique] = StateFile(
    "critique",
    {
        "session": str,
        "lenses": [str],
        "targets": [str],
        "agents": {str: str},
        "focus": str,
        "reports": {str: str},
        "unfinished": {str: str},
    },
)
MAX_REPORT = 20_000
MAX_NAMESAKES = 5  # files that one bare name stands for
_NOT_FOR_CODE = ("document", "plan", "benchmark")  # lenses that `all` leaves out


class Request(NamedTuple):
    lenses: list[str]
    targets: list[str]
    focus: str


class Assignment:
    """What a reviewer is told."""

    def __init__(self, brief: str, needs_diff: bool) -> None:
        self.brief = brief
        self.needs_diff = needs_diff


def begin(event: Event, project: Project, decision: Decision) -> None:
    try:
        lenses, targets, focus = _parse_request(event, project)
    except KitError as error:
        decision.tell_both(f"Nothing was started: {error}")
        return
    if not lenses:
        is_prose = targets and all(file.endswith((".md", ".txt", ".rst")) for file in targets)
        lenses = ["document" if is_prose else "correctness"]
    with CRITIQUE.locked(project) as critique:
        critique["session"] = event.session
        critique["lenses"] = lenses
        critique["targets"] = targets
        critique["agents"] = {}
        critique["focus"] = focus
        critique["reports"] = {}
        critique["unfinished"] = {}
    decision.to_agent.append(
        f'Start {len(lenses)} `reviewer` agent(s) at once, each with the prompt "Critique, as the '
        "kit's note says.\" Wait for all of them, then end your turn with a line or two: the kit "
        "shows the person the merged findings. Change nothing."
    )


def _parse_request(event: Event, project: Project) -> Request:
    known = builtin.names_in(project, "lenses", ".md")
    text = re.sub(r"(?i)failure paths?", "failure-paths", event.text.strip())
    words = re.findall(r"[^\s,]+", text)
    if os.path.exists(project.path(text)):
        words = [text]  # one path, with its spaces bare
    lenses = []
    targets = []
    others = []
    for word in words:
        word = word.strip("@\"'`()").rstrip("?!:;")
        if word.lower() in known:
            lenses.append(word.lower())
        elif word.lower() == "all":
            lenses += [lens for lens in known if lens not in _NOT_FOR_CODE]
        elif paths := _paths_named(word, event.cwd, project):
            targets += paths
        elif word.lower() not in ("", "and"):
            others.append(word)
    _refuse_slips(others, known)
    if len(others) > 1:  # as in "all the totals"
        lenses = [lens for lens in lenses if lens in text.lower().split()]
    return Request(list(dict.fromkeys(lenses)), targets, event.text.strip() if others else "")


def _paths_named(word: str, cwd: str, project: Project) -> list[str]:
    """Return the path that a word is, or else the project's files of that name."""
    for name in filter(None, (word, word.rstrip("."))):
        if os.path.exists(os.path.join(cwd, name)):
            return [project.relative(os.path.join(cwd, name))]
    name = word.rstrip(".")
    if not re.search(r"\w\.\w+$", name):
        return []
    files = git.paths(project.root, "ls-files", "-co", "--exclude-standard") or []
    return [file for file in files if file.endswith(f"/{name}")][:MAX_NAMESAKES]


def _refuse_slips(words: list[str], lenses: list[str]) -> None:
    """A word on its own that is nearly a lens, or is a path, was meant as one."""
    if len(words) != 1:
        return
    from difflib import get_close_matches

    if get_close_matches(words[0].lower(), lenses, cutoff=0.8) or re.search(r"[/.]\w", words[0]):
        choices = f"The lenses are: {', '.join(lenses)}, and all."
        raise KitError(f'"{words[0]}" is neither a file nor a lens. {choices}')


def _is_whole(critique: Critique) -> bool:
    """A key is absent if it was damaged."""
    return all(key in critique for key in CRITIQUE.shapes)


def assign_lens(event: Event, project: Project) -> Assignment | None:
    """Give a reviewer that has just started a lens, if one is waiting."""
    with CRITIQUE.locked(project) as critique:
        if not _is_whole(critique) or event.session != critique["session"]:
            return None
        lens = critique["agents"].get(event.agent) or _free_lens(critique)
        if not lens:
            return None
        critique["agents"][event.agent] = lens
    brief = f"Look only through this lens.\n{builtin.lens(project, lens)}\n"
    if critique["focus"]:
        brief += (
            f"The person asks about this, so find it and start there: {critique['focus'][:1000]}\n"
        )
    if critique["targets"]:
        return Assignment(f"{brief}Review {', '.join(critique['targets'])}.", needs_diff=False)
    return Assignment(brief, needs_diff=True)


def _free_lens(critique: Critique) -> str:
    for lens in critique["lenses"]:
        if lens not in critique["agents"].values() and lens not in critique["reports"]:
            return lens
    return ""


def record_report(event: Event, project: Project) -> bool:
    """Keep a reviewer's report. Return whether it was one of the critique's reviewers."""
    with CRITIQUE.locked(project) as critique:
        if not _is_whole(critique) or event.agent not in critique["agents"]:
            return False
        lens = critique["agents"].pop(event.agent)
        if event.reading == "nothing":
            return True
        report = event.text[:MAX_REPORT]
        if review_lines.findings(event.text, "verdict"):
            critique["reports"][lens] = report
        else:
            critique["unfinished"][lens] = report
    return True


def forbid_writes(event: Event, project: Project, finding: Finding) -> None:
    if CRITIQUE.load(project).get("session") != event.session:
        return
    if any(is_within(path, project.root) for path in finding.writes):
        finding.refuse(
            "deny", "A critique changes nothing. Report, and let the person choose what to fix."
        )


def drop(event: Event, project: Project) -> None:
    """Forget this conversation's critique, or a damaged one."""
    critique = CRITIQUE.load(project)
    if not _is_whole(critique) or critique["session"] == event.session:
        CRITIQUE.remove(project)


def end(event: Event, project: Project, decision: Decision) -> None:
    """At a stop: show the merged findings, or send the agent back once for missing reports."""
    from agent_kit.critique import findings

    critique = CRITIQUE.load(project)
    if not _is_whole(critique) or event.session != critique["session"]:
        return
    reports = critique["reports"]
    unreported = [lens for lens in critique["lenses"] if lens not in reports]
    if unreported and event.has_background_work:
        return
    if unreported and not event.was_sent_back:
        decision.set_verdict(
            "deny",
            f"No reviewer has reported on: {', '.join(unreported)}. Start one `reviewer` for each.",
        )
        return
    drop(event, project)
    lines = findings.merge(reports)
    if "document" in reports:
        lines += findings.residual_risk(project, reports, critique["targets"])
    lines += [f"{lens}: unverified, as no reviewer gave a verdict." for lens in unreported]
    lines += findings.left_over({**critique["unfinished"], **reports})
    title = f"Critique ({', '.join(critique['lenses'])}):"
    decision.to_person.append("\n".join([title, *(lines or ["No findings."])]))
