"""The wired command finds the kit and a Python, and no failure is silent or locks out."""

import json
import re
import shutil
import sys

import pytest

from support.wired import SILENT, Project, call

POLICY = ".claude/guard.json"


def with_tools(project, scratch, **scripts):
    tools = scratch("bin").write({name: f"#!/bin/sh\n{text}\n" for name, text in scripts.items()})
    for name in scripts:
        (tools / name).chmod(0o755)
    (tools / "mkdir").symlink_to(shutil.which("mkdir"))
    project.env["PATH"] = str(tools)
    return tools


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
def test_from_a_subfolder_of_a_path_with_spaces_and_accents(project, shell):
    moved = Project(project.path.rename(project / "../l'été 2027"), project.env).write(
        {"a/b/c": ""}
    )
    sub = str(moved / "a/b")
    assert (
        moved.offer("rm ../../data/orders.csv", cwd=sub, started_in=sub, shell=shell).verdict
        == "deny"
    )
    assert moved.offer("touch data/x", cwd=sub, started_in=sub, shell=shell) == SILENT


def test_a_worktree_is_guarded_and_so_is_the_main_checkout_from_it(project):
    project.git("worktree", "add", "-q", ".claude/worktrees/lane")
    lane = str(project / ".claude/worktrees/lane")
    for started_in in (project, lane):
        for target in ("data/orders.csv", project / "data/orders.csv"):
            assert project.offer(f"rm {target}", cwd=lane, started_in=started_in).verdict == "deny"
        assert project.offer("touch src.py", cwd=lane, started_in=started_in) == SILENT


def test_a_branch_with_no_kit_does_nothing(project):
    shutil.rmtree(project / ".claude/hooks")
    assert project.offer_write("data/x") == SILENT


def test_a_stub_is_passed_over_and_a_shim_is_paid_for_once(project, scratch):
    shim = f'echo . >> {project}/../calls; exec {sys.executable} "$@"'
    with_tools(project, scratch, python3="cat; echo Not found; exit 49", py=shim)
    assert [project.offer_write("data/x").verdict for _ in range(3)] == ["deny"] * 3
    assert project.read("../calls") == ".\n"


def test_with_no_python_work_goes_on_and_the_person_is_warned(project, scratch):
    assert project.offer_write("data/x").verdict == "deny"
    with_tools(project, scratch)
    reply = project.offer_write("data/x")
    assert not reply.verdict and "the guard is off" in reply.shown


@pytest.mark.parametrize("module", ["cli.py", "events.py", "guard/calls.py"])
def test_a_broken_runtime_asks_about_writes_and_blocks_nothing_else(project, module):
    project.prepend_to_module(module, "(")
    reply = project.offer_write("a.py")
    assert reply.verdict == "ask" and "doctor" in reply.shown
    assert not project.fire("PreToolUse", **call("Read", file_path="README.md")).verdict
    assert not any(
        project.fire(event).verdict for event in ("UserPromptSubmit", "PostToolBatch", "Stop")
    )


def test_a_payload_that_cannot_be_read_is_asked_about(project):
    assert (
        project.fire("PreToolUse", tool_name="Write", tool_input={"file_path": 7}).verdict == "ask"
    )
    assert (
        project.fire("PreToolUse", tool_name="Bash", raw='{"hook_event_name": "PreToolUse"').verdict
        == "ask"
    )
    assert "failed" in project.fire("Stop", raw="").shown


def test_hooks_with_nothing_to_say_print_nothing(project):
    for event in project.json(".claude/settings.json")["hooks"]:
        assert project.fire(event, source="startup") == SILENT
    assert project.bash("ls data && echo 1 > notes.md") == SILENT


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"protected": ["a/"],}', "line 1"),
        ("<<<<<<< HEAD\n{}", "conflict markers"),
        ('{"Protected": []}', 'did you mean "protected"'),
        ('{"protected": "a/"}', '"protected" must be a list'),
        ('{"protected": ["../a"]}', "from the project's root"),
        ('{"test_scope": "some"}', "one of auto, all, changed, off"),
        ('{"context_warn_tokens": "150k"}', "whole number"),
        ("", "it is empty"),
    ],
)
def test_a_broken_policy_is_named_once_and_the_last_good_one_holds(project, text, cause):
    assert project.policy(protected=["golden/"]).offer_write("golden/a").verdict == "deny"
    project.write({POLICY: text})
    assert cause in project.offer_write("a.py").shown and project.offer_write("a.py") == SILENT
    assert project.offer_write("golden/a").verdict == "deny"
    assert project.offer_write(POLICY).verdict == "ask"


def test_a_policy_as_windows_saves_it(project):
    text = json.dumps({"protected": [".\\golden\\"]}, indent=1).replace("\n", "\r\n")
    reply = project.write({POLICY: "\ufeff" + text}).offer_write("golden/a")
    assert (reply.verdict, reply.shown) == ("deny", "")


@pytest.mark.parametrize("rubbish", ["", "{", "[]", "\0\1"])
def test_damaged_state_locks_nobody_out(project, rubbish):
    project.write({"bad.sh": "echo x >> data/orders.csv"}).bash("python3 -c pass")
    for file in (project / ".git/agent-starter").iterdir():
        if file.is_file():
            file.write_text(rubbish)
    assert project.offer_write("data/x").verdict == "deny"
    assert "data/orders.csv (changed)" in project.bash("sh bad.sh").told


@pytest.mark.parametrize("part", [1, "a", [1], {"a": 1}, {"a": {}}])
def test_state_of_the_wrong_shape_mends_itself(project, part):
    keys = {
        "watch": ("scope", "git", "running", "changes"),
        "refusals": ("refusals",),
        "session-s1": ("context", "window", "instructions"),
    }
    project.policy(test_scope="off").write({"bad.sh": "echo x >> data/orders.csv"})
    for name in keys:
        state = json.dumps(dict.fromkeys(keys[name], part))
        project.write({f".git/agent-starter/{name}.json": state})
    assert project.fire("UserPromptSubmit") == SILENT
    assert not project.offer_write("data/x").shown
    assert "data/orders.csv (changed)" in project.bash("sh bad.sh").told


def test_state_that_cannot_be_written_is_named_and_the_guard_still_refuses(project):
    project.write({".git/agent-starter": "a file in the folder's place"})
    assert project.offer_write("data/x").verdict == "deny"
    reply = project.offer("./a")
    assert not reply.verdict and "failed" in reply.shown


def test_a_fault_in_the_rules_does_not_lose_a_refusal(project):
    project.prepend_to_module("rules/__init__.py", "(")
    assert project.offer_write("data/x").verdict == "deny"


def test_a_command_of_a_broken_runtime_says_how_to_mend_it(project):
    project.prepend_to_module("journal/watch.py", "(")
    assert "back from git" in project.kit("restore", status=1)


@pytest.mark.parametrize(
    "place", ["later/python3", "home/.local/share/agent-starter/venv/bin/python"]
)
def test_a_python_behind_a_shim_or_from_the_bootstrap_is_used_and_named(project, scratch, place):
    tools = with_tools(project, scratch, python3="echo 'version not installed' >&2; exit 1")
    python = tools / f"../{place}"
    python.parent.mkdir(parents=True)
    python.symlink_to(sys.executable)
    project.env["PATH"] += f":{tools}/../later"
    assert project.offer_write("data/x").verdict == "deny"
    (tools / "git").symlink_to(shutil.which("git"))
    told = project.fire("UserPromptExpansion", command_name="fix", command_args="it").told
    command = re.search(r"`(\S+ \S+kit.py) check`", told)[1]
    assert "Fix" in project.run("/bin/sh", "-c", f"{command} status").stdout


def test_the_stub_that_opens_a_dialog_on_a_mac_is_never_started(project, scratch):
    stubs = {"python3": f"echo . >> {project}/../dialogs", "xcode-select": "exit 2"}
    with_tools(project, scratch, **stubs)
    assert "the guard is off" in project.offer_write("data/x").shown
    assert not (project / "../dialogs").exists()
