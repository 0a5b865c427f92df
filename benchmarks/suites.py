"""The suites that `init` finds with no flags, in the public repositories of suites.json.

`right` there lists the answers that count, each with a pattern for every "folder: command".
A suite too many or too few is a miss. None of a repository's code is run. Target: 90%.
They are cloned from their addresses, or from MIRRORS, such as "/mirrors/{owner}/{name}".
"""

import json
import os
import re
import shutil
from pathlib import Path

from harness import table

REPOSITORIES = json.loads(Path(__file__).with_suffix(".json").read_text())


def run(scratch):
    scores = []
    misses = []
    for group, repositories in REPOSITORIES.items():
        right = 0
        for repository in repositories:
            suites = find_suites(scratch, repository)
            if any(is_match(suites, patterns) for patterns in repository["right"]):
                right += 1
            else:
                misses.append([group, repository["address"], "; ".join(suites) or "nothing"])
        scores.append([group, f"{right} of {len(repositories)}"])
    table(["Repositories", "Right"], scores)
    table(["Repositories", "Missed", "Found"], misses)


def find_suites(scratch, repository):
    owner, name = repository["address"].split("/")[-2:]
    source = os.environ.get("MIRRORS", repository["address"]).format(owner=owner, name=name)
    project = scratch.folder(name)
    scratch.fetch("git", "clone", "--quiet", "--shared", "--no-checkout", source, project)
    project.git("read-tree", repository["commit"])
    project.run("git", "checkout-index", "--all")  # goes on where a mirror lacks a large file
    report = json.loads(project.cli("init", "--dry-run", "--json"))
    shutil.rmtree(project.path)
    suites = [f"{suite['folder']}: {suite['command']}" for suite in report["suites"]]
    if report["test_command"]:
        suites.append(f".: {report['test_command']}")
    return suites


def is_match(suites, patterns):
    if len(suites) != len(patterns):
        return False
    return all(any(re.fullmatch(pattern, suite) for suite in suites) for pattern in patterns)
