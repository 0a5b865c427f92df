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
        "one 200 MB file": lambda project: add_sparse_file(project, 200 * 2**20),
        "one 2 GB file": lambda project: add_sparse_file(project, 2 * 2**30),
    }
    rows = []
    for number, (name, fill) in enumerate(inputs.items()):
        project = scratch.project(f"shop-{number}")
        fill(project)
        rows.append([name, *measure(project)])
    first = ["First command", "Copied by then", "Commands to finish copying", "Copied in all"]
    table(["Protected", *first, "Later commands", "Peak", "Sees a change", "False alarms"], rows)


def add_sparse_file(project, size):
    os.truncate(project.write({"data/0/0.csv": ""}) / "data/0/0.csv", size)


def describe_copies(project):
    """Say how much the watch has copied. The kit's own files are among the copies."""
    folder = Path(Project(str(project), str(project)).state, "journal/copies")
    sizes = [entry.stat().st_blocks * 512 for entry in folder.glob("*")]
    return f"{len(sizes):,} files, {megabytes(sum(sizes))} on disk"


def describe_detection(message):
    if "data/0/0.csv" not in message:
        return "no"
    if "no copy" in message:
        return "yes, no copy"
    return "yes"


def measure(project):
    """Return a row of the table."""
    use = call("Bash", command="python3 report.py")
    hooks = [hook(project, event, **use) for event in ("PreToolUse", "PostToolUse")]
    alarms = []

    def note_alarm(output):
        if output.strip():
            alarms.append(output.strip())
        return True

    for timed_hook in hooks:
        timed_hook.check = note_alarm

    def time_command():
        return sum(timed_hook.once()[0] for timed_hook in hooks)

    first = time_command()
    copies = [describe_copies(project)]
    while len(copies) < MAX_COMMANDS:
        time_command()
        copied = describe_copies(project)
        if copied == copies[-1]:
            break
        copies.append(copied)
    later = statistics.median(time_command() for _ in range(ROUNDS))
    hooks[0].warm_up()
    for alarm in alarms:
        print(alarm, file=sys.stderr)
    with open(project / "data/0/0.csv", "a") as file:
        file.write("changed\n")
    reply = project.fire("PostToolUse", **use)
    return (
        ms(first),
        copies[0],
        len(copies),
        copies[-1],
        ms(later),
        megabytes(hooks[0].peak),
        describe_detection(reply.told),
        len(alarms),
    )
