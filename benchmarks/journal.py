"""All three hooks around one writing command, beside version 0.2, which had no journal.

The files are committed, a hundred to a folder, and each project has a .env and some uncommitted
work. The command runs between the hooks, and is not timed. Ratios are to a bare Python start.
"""

import statistics
import time

from harness import PYTHON, Contender, hook, many_files, ms, table

from support.released import released_checkout, run_released
from support.wired import call

ROUNDS = 11
SIZES = {"100 files": (100, 0), "50,000 files": (50_000, 0), "and 10,000 inputs": (50_000, 10_000)}
COMMANDS = {
    "changes nothing": "mkdir -p out",
    "changes a file": "date +%N > notes.txt",
    "adds a file": "mktemp out/XXXXXX.txt",
    "commits a file": "git add notes.txt && git commit -q -m 'Add a note'",
    "switches branch": "git switch -q -",
}
# What the agent runs first in each round, untimed.
PREPARATIONS = {
    "commits a file": "date +%N > notes.txt",
    "switches branch": "git rev-parse -q --verify side || git switch -qc side HEAD~",
}


def run(scratch):
    released = released_checkout(scratch.path / "released")
    rows = []
    for size, counts in SIZES.items():
        projects = [make(scratch, f"{size} new", counts, None)]
        projects.append(make(scratch, f"{size} old", counts, released))
        first, _ = [around(project, "mkdir -p out") for project in projects]
        bare = Contender(projects[0], [PYTHON, "-I", "-S", "-c", "pass"])
        for name in COMMANDS:
            rounds = [
                [bare.once()[0], *(one_round(project, name) for project in projects)]
                for _ in range(ROUNDS)
            ]
            start, new, old = map(statistics.median, zip(*rounds, strict=True))
            figures = [f"{ms(seconds)} ({seconds / start:.1f}x)" for seconds in (new, old)]
            rows.append([size, name, *figures, f"{new / old:.2f}", ms(first)])
    table(["Project", "The command", "Now", "0.2", "Now, of 0.2", "The very first call"], rows)


def make(scratch, name, counts, released):
    project = scratch.folder(name).commit()
    if released:
        run_released(released, project, "init")
    else:
        project.cli("init")
        project.warm_cache()
    many_files(project, "docs", counts[0])
    many_files(project, "data", counts[1])
    project.policy(test_command="true").write({".gitignore": ".env\n"}).commit()
    project.write({".env": "PORT=3000\n", "docs/0/0.csv": "changed", "idea.md": "new"})
    time.sleep(2)  # git cannot vouch for a file that is as new as its index
    project.git("status")
    return project


def one_round(project, name):
    if name in PREPARATIONS:
        around(project, PREPARATIONS[name])
    return around(project, COMMANDS[name])


def around(project, command):
    """Return the seconds that the hooks take."""
    use = call("Bash", command=command)
    seconds = hook(project, "PreToolUse", **use).once()[0]
    project.run("sh", "-c", command)
    seconds += hook(project, "PostToolUse", **use, tool_response={"stdout": "ok"}).once()[0]
    return seconds + hook(project, "PostToolBatch", tool_calls=[use]).once()[0]
