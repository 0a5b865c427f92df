"""Each event through its command in settings.json, with 100 protected files: the whole process,
warm, median of 21 runs, as a ratio to `python3 -I -S -c pass`. Target: at most 3x.

agentbelay runs with the policy that `belay init` writes, which does not protect data/. It also
logs each call, and keeps no copies of files.
"""

import json

from harness import PYTHON, Contender, hook, many_files, ms, race, succeeded, table

from support.wired import call

ROUNDS = 21
PEER = "agentbelay==0.1.0"
INLINE = """python3 -c "import json; json.dump({'a': 1}, open('out.json', 'w'))" """


def run(scratch):
    belay = scratch.peers(PEER) / "belay"
    guarded = scratch.folder("peer").commit()
    succeeded(guarded.run(belay, "init"))
    project = many_files(scratch.project("shop"), "data", 100).commit()
    project.fire("SessionStart", source="startup")

    def idle():
        """Forget the command in progress, or the next one would skip its look at the files."""
        project.fire("UserPromptSubmit", prompt="go")
        project.fire("PostToolBatch", tool_calls=[])

    def before(use, expect="", prepare=lambda: None):
        payload = guarded.payload("PreToolUse", **use).replace(str(project), str(guarded))
        return (
            hook(project, "PreToolUse", expect, prepare, **use),
            Contender(guarded, [belay, "hook", "claude-code"], payload),
        )

    def event(name, expect="", prepare=lambda: None, **fields):
        return hook(project, name, expect, prepare, **fields), None

    def begin():
        idle()
        project.fire("PreToolUse", **writes)

    def after_command():
        begin()
        project.fire("PostToolUse", **writes)

    def batch(**fields):
        return event("PostToolBatch", tool_calls=[call("Read", file_path="PLAN.md")], **fields)

    def write(name):
        return call("Write", file_path=str(project / name), content="x")

    reads = call("Bash", command="grep -rn id data | sort | head -5")
    writes = call("Bash", command="mkdir -p out && sort data/0/1.csv > out/sorted.csv")
    cases = {
        "python3 -I -S -c pass": (Contender(project, [PYTHON, "-I", "-S", "-c", "pass"]), None),
        "PreToolUse: Write": before(write("src/app.py")),
        "PreToolUse: Write, refused": before(write("data/0/1.csv"), '"deny"'),
        "PreToolUse: command, refused": before(call("Bash", command="rm data/0/1.csv"), '"deny"'),
        "PreToolUse: read-only command": before(reads),
        "PreToolUse: writing command": before(writes, prepare=idle),
        "PreToolUse: inline Python": before(call("Bash", command=INLINE), prepare=idle),
        "PostToolUse: read-only command": event("PostToolUse", **reads),
        "PostToolUse: writing command": event("PostToolUse", prepare=begin, **writes),
        "PostToolUseFailure": event("PostToolUseFailure", prepare=begin, error="1", **writes),
        "PostToolBatch: writing command, no code changed": event(
            "PostToolBatch", prepare=after_command, tool_calls=[writes]
        ),
        "PostToolBatch: no edits": batch(),
        "PostToolBatch: 20 kB transcript": batch(transcript_path=transcript(scratch, 20_000)),
        "PostToolBatch: 200 MB transcript": batch(transcript_path=transcript(scratch, 200 * 10**6)),
        "SessionStart": event("SessionStart", "", source="startup"),
        "UserPromptSubmit": event("UserPromptSubmit", prompt="go"),
        "UserPromptExpansion": event("UserPromptExpansion", "systemMessage", command_name="unlock"),
        "SubagentStop": event("SubagentStop", agent_type="Explore", agent_id="a1"),
        "Stop": event("Stop"),
        "ConfigChange": event("ConfigChange", file_path=str(project / ".claude/settings.json")),
    }
    # The refusals come often enough to make a lesson, which SessionStart then repeats.
    cases["SessionStart"][0].check = lambda output: "failed" not in output
    race([contender for pair in cases.values() for contender in pair if contender], ROUNDS)
    bare = next(iter(cases.values()))[0].median

    def figures(each):
        return [ms(each.median), f"{each.median / bare:.1f}x", each.peak] if each else [""] * 3

    table(
        ["Event", "Time", "Ratio", "Peak", PEER.replace("==", " "), "Ratio", "Peak"],
        [[name, *figures(ours), *figures(peer)] for name, (ours, peer) in cases.items()],
    )


def transcript(scratch, size):
    message = {"usage": {"input_tokens": 50_000}, "content": "word " * 400}
    line = json.dumps({"type": "assistant", "message": message}) + "\n"
    path = scratch.path / f"{size}.jsonl"
    with path.open("w") as file:
        file.writelines(line for _ in range(size // len(line)))
    return str(path)
