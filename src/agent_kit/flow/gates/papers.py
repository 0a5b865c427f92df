"""Gates on the documents: the request, the plan, the notes."""

from __future__ import annotations

import graphlib
import re

from agent_kit import documents
from agent_kit.flow import approvals, clock, papers, trees
from agent_kit.flow.evidence import Evidence
from agent_kit.plan import Step

MUSTS_SHARE = 0.7
QUESTIONS = ("user", "input", "done", "costliest mistake")


def _says_something(text: str, words: int = 2) -> bool:
    return len(set(re.findall(r"\w\w+", text.lower())) - {"tbd", "todo", "assumed"}) >= words


def request_captured(evidence: Evidence) -> list[str]:
    typed, written = evidence.run.request, papers.request(evidence.project)
    document = "".join(documents.lines(evidence.project.path("PROMPT.md")))
    if "".join(papers.quoted(typed).split()) not in "".join(document.split()):
        return [
            'PROMPT.md no longer has the request as it was typed. Put it back under "The '
            f'request":\n{papers.quoted(typed)[:600]}'
        ]
    if not typed and not _says_something(written, 4):
        return [
            "PROMPT.md has no request. Ask the person to type /step and the problem, or copy their "
            'words under "The request".'
        ]
    return []


def questions_answered(evidence: Evidence) -> list[str]:
    answers = papers.fields(documents.lines(evidence.project.path("PROMPT.md")))
    return [
        f'PROMPT.md needs "- {name.capitalize()}: ..." with an answer, or with your best guess and '
        '"(assumed)".'
        for name in QUESTIONS
        if not _says_something(answers.get(name, ""), 1)
    ]


def plan_complete(evidence: Evidence) -> list[str]:
    plan, steps = evidence.at.plan, evidence.at.steps
    if not steps:
        return plan.faults or [
            'PLAN.md has no steps. Each starts like "- [ ] 1. What will work (must, 20 min)", with '
            "Tests: and Paths: under it."
        ]
    missing = plan.faults + [
        fault for step in steps if not step.cut for fault in _lacks(step, timed=True)
    ]
    for step in steps:
        for id in step.after:
            earlier = plan.step(id)
            if not earlier:
                missing.append(f"PLAN.md line {step.line}: there is no step {id} to come after.")
            elif step.priority == "must" and earlier.priority != "must" and not earlier.ticked:
                missing.append(
                    f"PLAN.md line {step.line}: a must comes after step {id}, which could be cut."
                )
    try:
        graphlib.TopologicalSorter({step.id: step.after for step in steps}).prepare()
    except graphlib.CycleError as cycle:
        missing.append(f"PLAN.md has a cycle: steps {' -> '.join(cycle.args[1])}. Drop one After.")
    if not any(step.priority == "must" for step in steps):
        missing.append("PLAN.md has no must: mark what the demo cannot do without.")
    if not plan.demo:
        missing.append(
            'PLAN.md needs a line "Demo: `command`": what will be run on a real input in front of '
            "the room."
        )
    return missing


def _lacks(step: Step, timed: bool) -> list[str]:
    needs = {
        "a title that says what will work": _says_something(step.title, 1),
        'a line "Tests: file"': any("." in test or "/" in test for test in step.tests),
        'a line "Paths: files or folders"': any(len(path) > 1 for path in step.paths),
        "must, should or could": step.priority or not timed,
        "minutes": step.minutes or not timed,
    }
    lacking = [name for name, present in needs.items() if not present]
    return (
        [f"PLAN.md line {step.line}: step {step.id} needs {'; '.join(lacking)}."] if lacking else []
    )


def plan_fits(evidence: Evidence) -> list[str]:
    start, end = evidence.at.build_window()
    room = int((end - start) * MUSTS_SHARE / 60)
    musts = sum(step.minutes for step in evidence.at.open_steps() if step.priority == "must")
    if musts > room:
        return [
            f"The musts come to {musts} min, and {room} min is the most: 70% of the build time, as "
            "estimates run over. Make a step smaller, or a should."
        ]
    evidence.shown.append(
        f"The musts take {musts} min of {clock.length(end - start)} for building."
    )
    return []


def plan_changed(evidence: Evidence) -> list[str]:
    at, run = evidence.at, evidence.run
    if approvals.text(at, "plan") == run.approved.get("plan"):
        return [
            'PLAN.md is as it was. Add a step, or a line "Change: ..." under each step that the '
            "change touches."
        ]
    was = run.approved.get("plan", "").splitlines()
    gists = {approvals.gist(line) for line in was}
    touched = [
        s for s in at.steps if not s.cut and approvals.gist(approvals.step_line(s)) not in gists
    ]
    dropped = [s for s in at.steps if s.cut and approvals.step_line(s) not in was]
    run.touched = [step.id for step in touched]
    files = [file for file in run.acceptance if any(step.has_file(file) for step in touched)]
    cost = sum(map(at.estimate, touched))
    drops = "; ".join(map(str, dropped)) or "nothing"
    rework = 60 * sum(at.estimate(step) for step in touched if step.id in run.done)
    if touched and run.demo and clock.moment(run) >= at.build_window()[1]:
        drops = "every touched step, as the time for building is over. /step demo TIME moves it"
    elif not dropped and at.behind() + rework > 0:
        drops += ", so the build would run past the freeze"
    evidence.shown += [
        f"Touches: {'; '.join(map(str, touched)) or 'no step'}",
        f"Unlocks: {', '.join(files) or 'no test'}",
        f"Costs: about {cost} min. Drops out: {drops}.",
    ]
    return []


def step_planned(evidence: Evidence) -> list[str]:
    at = evidence.at
    step = next((step for step in at.open_steps() if at.is_ready(step)), None)
    if not step:
        return at.plan.faults or [
            'PLAN.md has no open step. Add "- [ ] 1. What will work", with Tests: and Paths: '
            "under it."
        ]
    if missing := at.plan.faults + _lacks(step, timed=False):
        return missing
    evidence.run.only = step.id
    return []


def notes_written(evidence: Evidence) -> list[str]:
    project, missing = evidence.project, []
    for name, what in (
        ("NOTES.md", "what works, what is open and what comes next, outside its Lessons"),
        ("DECISIONS.md", "the day's choices: proposed, chosen, why"),
    ):
        lines = documents.lines(project.path(name))
        own = [
            line
            for line in lines
            if not documents.heading(line) and line not in documents.section(lines, "lessons")
        ]
        tracked = trees.holds(project, evidence.tree, name)
        if not _says_something(" ".join(own), 6) or (
            tracked and name not in trees.changed(project, evidence.run.first, evidence.tree)
        ):
            missing.append(f"Add to {name} {what}.")
    return missing


def pr_written(evidence: Evidence) -> list[str]:
    lines = documents.lines(evidence.project.path("PR.md"))
    evidence.shown.append("PR.md has the summary, the rollout and the rollback. Nothing is pushed.")
    return [
        f'PR.md needs a heading "{name.capitalize()}" with a few lines under it.'
        for name in ("summary", "rollout", "rollback")
        if not _says_something(" ".join(documents.section(lines, name)), 4)
    ]
