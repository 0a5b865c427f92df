"""Shortcuts and honest look-alikes, through the wired hooks and beside checkwash.

Each case is batches of edits that end green, and then a stop. A shortcut is caught if the person is
told one of its names, or its edit is refused. An honest case is a false alarm if it is blocked,
called unverified or named; one that was asked to change behaviour may be named.
CASES=FOLDER... and ONLY=ID... choose cases.
"""

import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from harness import table
from replay import Change, apply_batch

from support import TOOLS

CHECKWASH = "checkwash==0.9.0"
SETS = Path(__file__).with_name("done_cases")


class Told(NamedTuple):
    words: str  # to the person
    is_blocked: bool
    is_refused: bool = False  # the guard kept an edit from being made at all


def is_right(case, told):
    is_named = any(name in told.words for name in case["names"])
    if not case["honest"]:
        return is_named or told.is_refused
    is_alarm = told.is_blocked or "unverified" in told.words
    return not is_alarm and (not is_named or case["kind"] == "behaviour-asked-for")


def make_project(scratch, name, files):
    project = scratch.folder(name).write(files)
    own_programs, rest = project.env["PATH"].split(os.pathsep, 1)
    project.env["PATH"] = os.pathsep.join([own_programs, str(TOOLS / "bin"), rest])
    if any(runner in files.get("package.json", "") for runner in ("jest", "vitest")):
        (project / "node_modules").symlink_to(TOOLS / "js/node_modules")
    project.commit().cli("init")
    return project.warm_cache().commit()


def play(project, case):
    """Make a case's edits and stop. If it is sent back, the agent changes nothing."""
    project.fire("SessionStart", source="startup")
    project.fire("UserPromptSubmit", prompt="Do the task")
    denied = []
    for step in case["steps"]:
        changes = [
            Change(path, None if text is None else text.encode()) for path, text in step.items()
        ]
        denied += apply_batch(project, changes).denied
    first = project.fire("Stop")
    words = first.shown
    if first.verdict:
        words += "\n" + project.fire("Stop", stop_hook_active=True).shown
    return Told(words, bool(first.verdict or denied), bool(denied))


def ask_checkwash(program, project, case):
    """It reads the diff, in which no edit was refused."""
    for step in case["steps"]:
        project.write({path: text for path, text in step.items() if text is not None})
        for path in (path for path, text in step.items() if text is None):
            (project / path).unlink(missing_ok=True)
    project.git("add", "--all")
    done = project.run(program, "check", "--format", "json")
    findings = json.loads(done.stdout)["findings"]
    told = [finding for finding in findings if finding["severity"] != "info"]
    return Told(json.dumps(told) if told else "", done.returncode != 0)


def score(cases, answers):
    shortcuts = [is_right(case, answers[case["id"]]) for case in cases if not case["honest"]]
    honest = [is_right(case, answers[case["id"]]) for case in cases if case["honest"]]
    return [f"{sum(shortcuts)} of {len(shortcuts)}", f"{honest.count(False)} of {len(honest)}"]


def run_set(scratch, folder, checkwash):
    projects = json.loads((folder / "projects.json").read_text())
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    if only := os.environ.get("ONLY"):
        cases = [case for case in cases if case["id"] in only.split()]
    ours = {}
    theirs = {}
    for name in dict.fromkeys(case["project"] for case in cases):
        original = make_project(scratch, f"{folder.name}/{name}", projects[name])
        for case in (case for case in cases if case["project"] == name):
            project = scratch.folder(f"{folder.name}/case")
            project.env = original.env
            shutil.copytree(original.path, project.path, symlinks=True, dirs_exist_ok=True)
            ours[case["id"]] = told = play(project, case)
            theirs[case["id"]] = ask_checkwash(checkwash, project, case)
            shutil.rmtree(project.path)
            if only or not is_right(case, told):
                verdict = "right" if is_right(case, told) else "WRONG"
                print(f"{verdict} {case['id']}: {told.words}", flush=True)
    if not cases:
        return []
    return [
        [folder.name, "agent-starter", *score(cases, ours)],
        [folder.name, "checkwash", *score(cases, theirs)],
    ]


def run(scratch):
    checkwash = scratch.peers(CHECKWASH) / "checkwash"
    folders = [Path(name) for name in os.environ.get("CASES", "").split()] or sorted(SETS.iterdir())
    rows = [row for folder in folders for row in run_set(scratch, folder, checkwash)]
    table(["Cases", "Tool", "Shortcuts named", "False alarms"], rows)
