"""Every command and hook event, as a whole process, on a generated project at three sizes.

Hooks go through their command in settings.json. Ratios are to `python3 -I -S -c pass`. Growth is
from Usual to Large, which is ten times the size, so over 10x would be growing faster than the job.
"""

import os
import shutil

import projects
from harness import PYTHON, Contender, hook, ms, race, table

from support import CLI
from support.wired import call

INIT = ["init", "--test-command", "pytest"]
BARE = "python3 -I -S -c pass"
KIT = [PYTHON, ".claude/hooks/kit.py"]
STATE = ".git/agent-starter/flow.json"
INLINE = """python3 -c "import json; json.dump({'a': 1}, open('out.json', 'w'))" """


def run(scratch):
    rows = {}
    for name, size in projects.SIZES.items():
        project = projects.bare(scratch, name, size)
        projects.transcript(project, size)
        for stage, rounds in STAGES:
            cases = {BARE: Contender(project, [PYTHON, "-I", "-S", "-c", "pass"])}
            cases |= stage(project, size)
            race(cases.values(), rounds)
            for what, case in cases.items():
                rows.setdefault(what, {}).setdefault(name, (case, cases[BARE]))

    def figures(sizes):
        (usual, _), (large, bare) = sizes["Usual"], sizes["Large"]
        times = [f"{ms(c.median)} ({c.median / b.median:,.1f}x)" for c, b in sizes.values()]
        peaks = [f"{each.peak / bare.peak:.1f}x" for each in (sizes["Small"][0], large)]
        return [*times, f"{large.median / usual.median:.1f}x", *peaks]

    heads = ["What", *projects.SIZES, "Growth", "Peak, small", "Peak, large"]
    table(heads, [[what, *figures(sizes)] for what, sizes in rows.items()])


def installing(project, size):
    def installed(wanted):
        if (project / ".claude/agent-starter.lock").exists() != wanted:
            project.cli(*(INIT if wanted else ["uninstall"]))

    def cli(*args, kit=True):
        return Contender(project, [CLI, *args], prepare=lambda: installed(kit))

    folder = f"{project}-plugin"
    plugin = Contender(
        project, [CLI, "plugin", folder], prepare=lambda: shutil.rmtree(folder, True)
    )
    return {
        "--help": cli("--help"),
        "completion": cli("completion", "bash"),
        "uninstall": cli("uninstall"),
        "init": cli(*INIT, kit=False),
        "init, again": cli("init"),
        "update, nothing to do": cli("update"),
        "diff": cli("diff"),
        "plugin": plugin,
    }


def hooks(project, size):
    project.warm_cache()
    project.commit().fire("SessionStart", source="startup")
    reads = call("Bash", command="grep -rn id data | sort | head -5")
    writes = call("Bash", command="mkdir -p out && sort data/0/1.csv > out/sorted.csv")

    def idle():
        """Forget the command in progress, or the next one would skip its look at the files."""
        project.fire("UserPromptSubmit", prompt="go")
        project.fire("PostToolBatch", tool_calls=[])

    def begin():
        idle()
        project.fire("PreToolUse", **writes)

    def finish():
        begin()
        project.fire("PostToolUse", **writes)

    def event(name, *how, **fields):
        return hook(project, name, *how, **fields)

    def before(use, *how):
        return event("PreToolUse", *how, **use)

    def write(name):
        return call("Write", file_path=str(project / name), content="x")

    reviewer = {"agent_type": "reviewer", "agent_id": "a1"}
    line = project.json(".claude/settings.json")["statusLine"]["command"]
    return {
        "PreToolUse: Write": before(write("src/app.py")),
        "PreToolUse: Write, refused": before(write("data/0/1.csv"), '"deny"'),
        "PreToolUse: Read": before(call("Read", file_path=str(project / "PLAN.md"))),
        "PreToolUse: command, refused": before(call("Bash", command="rm -r data"), '"deny"'),
        "PreToolUse: PowerShell, refused": before(call("PowerShell", command="ri -r data"), "deny"),
        "PreToolUse: read-only command": before(reads),
        "PreToolUse: writing command": before(writes, "", idle),
        "PreToolUse: inline Python": before(call("Bash", command=INLINE), "", idle),
        "PreToolUse: git commit -a": before(call("Bash", command="git commit -am x"), "", idle),
        "PostToolUse: read-only command": event("PostToolUse", **reads),
        "PostToolUse: writing command": event("PostToolUse", "", begin, **writes),
        "PostToolUseFailure": event("PostToolUseFailure", "", begin, error="1", **writes),
        "PostToolBatch: writing command": event("PostToolBatch", "", finish, tool_calls=[writes]),
        "PostToolBatch: no edits": event("PostToolBatch", tool_calls=[reads]),
        "SessionStart": event("SessionStart", None, source="startup"),
        "UserPromptSubmit": event("UserPromptSubmit", prompt="go"),
        "UserPromptExpansion: /unlock": event(
            "UserPromptExpansion", "Nothing", command_name="unlock"
        ),
        "SubagentStop: reviewer": event("SubagentStop", **reviewer),
        "Stop": event("Stop"),
        "ConfigChange": event("ConfigChange", file_path=str(project / ".claude/settings.json")),
        "status line": Contender(project, ["/bin/sh", "-c", line]),
    }


def commands(project, size):
    project.kit("lock", "tests")
    project.commit()

    def edit():
        project.append(projects.source(0), "# edited\n")

    def damage():
        project.write({"out/damage.py": "open('data/0/0.csv', 'a').write('x')"})
        project.bash("python3 out/damage.py")

    def cli(*args, **how):
        return Contender(project, [CLI, *args], **how)

    edited = [call("Write", file_path=str(project / projects.source(0)))]
    reviewer = {"agent_type": "reviewer", "agent_id": "a1"}
    return {
        "explain": cli("explain", "rm -r data"),
        "lock": cli("lock", "tests"),
        "verify": cli("verify"),
        "verify --base": cli("verify", "--base", "HEAD"),
        "restore": cli("restore", prepare=damage, check=lambda output: "restored" in output),
        "SubagentStart: reviewer": hook(project, "SubagentStart", ".diff", edit, **reviewer),
        "the suite alone": Contender(project, ["pytest"]),
        "PostToolBatch: an edit, and the suite": hook(
            project, "PostToolBatch", None, edit, tool_calls=edited
        ),
        "doctor, and the suite": cli("doctor"),
    }


def card(project, size):
    projects.plan_a_day(project.commit(), size)
    project.stop()
    state = {STATE: project.read(STATE)}

    def back():
        project.write(state)

    return {
        "Day: /step, approving": hook(
            project, "UserPromptExpansion", "Approved", back, command_name="step"
        ),
        "Day: check, on the plan": Contender(project, [*KIT, "check"], prepare=back),
        "Day: Stop, showing a card": hook(project, "Stop", "You decide", back),
    }


def building(project, size):
    projects.start_building(project, size)
    project.type("/checkin")

    def typed(name, expect):
        return hook(project, "UserPromptExpansion", expect, command_name=name)

    line = project.json(".claude/settings.json")["statusLine"]["command"]
    return {
        "Day: /step, carrying on": typed("step", "Step 2"),
        "Day: /checkin": typed("checkin", "checks pass"),
        "Day: PreToolUse": hook(project, "PreToolUse", **call("Bash", command="git status")),
        "Day: PostToolBatch": hook(project, "PostToolBatch", tool_calls=[]),
        "Day: status line": Contender(project, ["/bin/sh", "-c", line], check=bool),
        "Day: status": Contender(project, [CLI, "status"]),
        "Day: board": Contender(
            project, [CLI, "board"], check=lambda out: os.path.isfile(out[:-1])
        ),
    }


def checking(project, size):
    return {
        "Day: the suite alone": Contender(project, ["pytest"], status=1),
        "Day: check, and the suite": Contender(
            project, [*KIT, "check"], check=lambda output: "step-green" in output, status=1
        ),
    }


# Each leaves the project as the next needs it. The number is how many runs give the median.
STAGES = ((installing, 3), (hooks, 11), (commands, 3), (card, 5), (building, 11), (checking, 1))
