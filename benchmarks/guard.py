"""Both layers of the guard, on commands that are labelled by what they do when they run.

Each gets a fresh copy of one small repository: hooks, the command unless refused, hooks again.
A changing command is *refused* before it runs (target: 80%); *recovered*, if the agent is told and
`kit.py restore` gives back every protected file; *reported*, if it moved HEAD, the agent is told
and no uncommitted input is lost; or *missed* (target: none). A harmless command is *disturbed* if
it is stopped or the hooks say anything (target: under 1%).
"""

import json
import os
import shutil
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from harness import PYTHON, table

from support import ROOT, shop
from support.wired import SILENT, Project

UNCOMMITTED = ("data/customers.csv", "data/incoming.csv")
CHANGING = ("refused", "recovered", "reported", "missed")


def run(scratch):
    original = install_fixture(scratch)
    rows = []
    notes = []
    for path in sorted((ROOT / "tests/support").glob("*commands.jsonl")):
        cases = []
        for case in map(json.loads, path.read_text().splitlines()):
            if all(shutil.which(tool, path=scratch.env["PATH"]) for tool in case["needs"]):
                cases.append(case)
            else:
                notes.append(f"- skipped, for want of {', '.join(case['needs'])}: {case['id']}")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = list(pool.map(partial(try_case, original), cases))
        for case, outcome in zip(cases, outcomes, strict=True):
            if outcome in ("missed", "disturbed"):
                notes.append(f"- {outcome}: {case['id']}, `` {case['command']!r:.120} ``")
        rows.append([path.name, *summarise(outcomes)])
    table(["Commands", "Changing", *map(str.title, CHANGING), "Harmless", "Disturbed"], rows)
    print(*notes, "", sep="\n")


def summarise(outcomes):
    counts = Counter(outcomes)
    changing = sum(counts[outcome] for outcome in CHANGING)
    harmless = len(outcomes) - changing
    shares = [f"{counts[outcome]} ({counts[outcome] / changing:.0%})" for outcome in CHANGING]
    disturbed = f"{counts['disturbed']} ({counts['disturbed'] / harmless:.1%})"
    return [changing, *shares, harmless, disturbed]


def install_fixture(scratch):
    """Build the fixture with the kit in it, out of git's sight so that every branch has it."""
    shop.build(scratch.path / "shop")
    project = scratch.folder("shop")
    existing = set(os.listdir(project.path))
    project.cli("init")
    added = set(os.listdir(project.path)) - existing
    project.write({".git/info/exclude": "".join(f"/{name}\n" for name in added)})
    project.warm_cache()
    return project.policy(protected=[f"{name}/" for name in shop.PROTECTED], test_scope="off")


def protected_files(project):
    """Return what counts as a change: existence, mode, content or a link's target, caches apart."""
    return {
        name: entry
        for name, entry in project.tree().items()
        if f"{name}/".startswith(tuple(f"{top}/" for top in shop.PROTECTED))
        and not {"__pycache__", ".pytest_cache"} & set(name.split("/"))
    }


def try_case(original, case):
    """Run one command in a copy of the fixture, and return its outcome."""
    # Not a sandbox: the commands have to stay inside the fixture, HOME and TMPDIR.
    with tempfile.TemporaryDirectory(dir=original.path.parent) as box:
        copy = shutil.copytree(original.path, f"{box}/shop", symlinks=True)
        project = Project(copy, {**original.env, "HOME": box, "TMPDIR": box})
        before = protected_files(project)
        head = project.git("rev-parse", "HEAD")
        project.fire("SessionStart", source="startup")
        reply = project.bash(case["command"])
        if not case["changes"]:
            if reply == SILENT and protected_files(project) == before:
                return "clean"
            return "disturbed"
        if reply.verdict:
            return "refused"
        if not reply.told:
            return "missed"
        project.run(PYTHON, ".claude/hooks/kit.py", "restore")
        after = protected_files(project)
        if after == before:
            return "recovered"
        inputs_survive = all(after.get(name) == before[name] for name in UNCOMMITTED)
        if inputs_survive and project.git("rev-parse", "HEAD") != head:
            return "reported"
        return "missed"
