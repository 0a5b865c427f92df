"""In the middle of a build day: the whole process, warm, median of 21 runs. Target: a step that
runs no tests answers within 100 ms.
"""

from harness import PYTHON, Contender, hook, ms, race, table

from support.day import STAGES, Day
from support.wired import call

ROUNDS = 21
STATE = ".git/agent-starter/flow.json"


def day_at(scratch, name, stage):
    project = scratch.project(name)
    day = Day(project.path, project.env)
    for each in STAGES[: STAGES.index(stage) + 1]:
        day.reach(each)
    return day


def run(scratch):
    building, waiting = day_at(scratch, "building", "second"), day_at(scratch, "waiting", "freeze")
    building.type("/checkin")
    waiting.kit("check")
    waiting.stop()
    card = {STATE: waiting.read(STATE)}

    def typed(day, name, expect, prepare=lambda: None):
        return hook(day, "UserPromptExpansion", expect, prepare, command_name=name)

    kit = [PYTHON, "-I", "-S", ".claude/hooks/kit.py"]
    cases = {
        "python3 -I -S -c pass": Contender(building, [PYTHON, "-I", "-S", "-c", "pass"]),
        "/step, carrying on": typed(building, "step", "Step 2"),
        "/step, approving a card": typed(waiting, "step", "Approved", lambda: waiting.write(card)),
        "/checkin": typed(building, "checkin", "checks pass"),
        "Stop, showing a card": hook(waiting, "Stop", "You decide", lambda: waiting.write(card)),
        "PreToolUse": hook(building, "PreToolUse", **call("Bash", command="git status")),
        "PostToolBatch": hook(building, "PostToolBatch", tool_calls=[]),
        "status": Contender(building, [*kit, "status"]),
        "board": Contender(building, [*kit, "board"]),
    }
    race(list(cases.values()), ROUNDS)
    table(["What", "Time", "Peak"], [[name, ms(c.median), c.peak] for name, c in cases.items()])
