"""What the watch adds to a writing command (PreToolUse and PostToolUse together) with large inputs.

Each look copies for a limited time, so the first commands share the copying. "Later" is the median
of five commands once it is done. A file too large to copy is still watched, by its size and time.
"""

import os
import statistics
import sys
from pathlib import Path

from harness import hook, many_files, megabytes, ms, table

from agent_kit.project import Project
from support.wired import call

ROUNDS = 5
MAX_COMMANDS = 30


def run(scratch):
    inputs = {
        "100 files": lambda project: many_files(project, "data", 100),
        "10,000 files": lambda project: many_files(project, "data", 10_000),
        "100,000 files": lambda project: many_files(project, "data", 100_000),
        "one 200 MB file": lambda project: sparse(project, 200 * 2**20),
        "one 2 GB file": lambda project: sparse(project, 2 * 2**30),
    }
    rows = []
    for number, (name, fill) in enumerate(inputs.items()):
        project = scratch.project(f"shop-{number}")
        fill(project)
        rows.append([name, *measure(project)])
    first = ["First command", "Copied by then", "Commands to finish copying", "Copied in all"]
    table(["Protected", *first, "Later commands", "Peak", "Sees a change", "False alarms"], rows)


def sparse(project, size):
    os.truncate(project.write({"data/0/0.csv": ""}) / "data/0/0.csv", size)


def measure(project):
    use = call("Bash", command="python3 report.py")
    hooks = [hook(project, event, **use) for event in ("PreToolUse", "PostToolUse")]
    folder = os.path.join(Project(str(project), str(project)).state, "copies")

    alarms = []

    def note(output):
        alarms.extend(filter(None, [output.strip()]))
        return True

    for each in hooks:
        each.check = note

    def command():
        return sum(each.once()[0] for each in hooks)

    def copied():
        """The kit's own files are among the copies."""
        found = [entry.stat() for entry in Path(folder).glob("*")]
        return f"{len(found):,} files, {megabytes(sum(s.st_blocks * 512 for s in found))} on disk"

    first, copies = command(), [copied()]
    while len(copies) < MAX_COMMANDS:
        command()
        if (now := copied()) == copies[-1]:
            break
        copies.append(now)
    later = statistics.median(command() for _ in range(ROUNDS))
    hooks[0].warm_up()
    for alarm in alarms:
        print(alarm, file=sys.stderr)
    with open(project / "data/0/0.csv", "a") as file:
        file.write("changed\n")
    told = project.fire("PostToolUse", **use).told
    sees = "no" if "data/0/0.csv" not in told else "yes, no copy" if "no copy" in told else "yes"
    return (
        ms(first),
        copies[0],
        len(copies),
        copies[-1],
        ms(later),
        megabytes(hooks[0].peak),
        sees,
        len(alarms),
    )
