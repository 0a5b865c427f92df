"""Whole flows through the real Claude Code client, with a scripted model."""

import json
import os
import shutil
import tempfile

import pytest

from support.folder import Folder
from support.scripted_host import client, run, tool

SHOP = {
    "shop.py": "def total(prices):\n    return sum(prices)\n",
    "test_shop.py": "from shop import total\n\n\ndef test_total():\n"
    "    assert total([2, 3]) == 5\n",
}


def drive(project, turns, prompt="go", cwd=".", **more):
    return run(project / cwd, prompt, turns, env={"PATH": project.env["PATH"]}, **more)


def write(project, name, content="x\n"):
    return tool("Write", file_path=str(project / name), content=content)


def bash(command):
    return tool("Bash", command=command)


def refused(log):
    return [error and "is protected" in text for error, text in log.results()]


def test_after_one_command_the_agent_is_refused_an_input_and_told_of_a_broken_test(scratch):
    project = scratch("café & shop").write({**SHOP, "data/orders.csv": "id\n"}).commit()
    project.cli("init")
    log = drive(
        project,
        [
            write(project, "data/new.csv"),
            bash("echo 2 >> data/orders.csv"),
            bash("sed -i s/sum/max/ shop.py"),
            "All done.",
            "It is not verified.",
        ],
    )
    assert refused(log) == [True, True, False]
    assert project.read("data/orders.csv") == "id\n" and not (project / "data/new.csv").exists()
    assert log.saw("Broken by this change:\n- test_shop.py::test_total")
    assert log.saw("test_shop.py:5: assert total([2, 3]) == 5")
    assert log.saw("Before you finish:")
    assert "implemented, unverified" in json.dumps(log.events)
    assert len(log) == 5  # sent back once, and no more


@pytest.mark.parametrize("own", ["CLAUDE.md", "AGENTS.md"])
def test_their_instructions_hooks_and_ours_all_load(repo, own):
    hook = {"type": "command", "command": "touch their-hook-ran"}
    settings = json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}, indent="\t")
    repo.write({own: "Prices are in kroner.\n"})
    repo.write({".claude/settings.json": "\ufeff" + settings.replace("\n", "\r\n")}).cli("init")
    log = drive(repo, [write(repo, "data/new.csv")])
    assert refused(log) == [True] and (repo / "their-hook-ran").exists()
    assert log.saw("Prices are in kroner.") and log.saw("Never weaken a test")


def test_a_client_started_in_a_subfolder_is_guarded(project):
    project.write({"src/a.py": ""})
    assert refused(drive(project, [bash("rm ../data/orders.csv")], cwd="src")) == [True]


def test_a_kit_in_a_monorepo_subfolder_guards_its_own_inputs(repo):
    repo.write({"apps/shop/data/a.csv": "1\n"}).cli("init", "apps/shop")
    log = drive(repo, [bash("rm data/a.csv"), bash("touch ../../data/b")], cwd="apps/shop")
    assert refused(log) == [True, False]


def test_a_guest_is_guarded_in_a_worktree_that_has_no_kit(repo, scratch):
    repo.cli("init", "--local")
    repo.git("worktree", "add", "-q", "../lane")
    assert refused(drive(scratch("lane"), [bash("rm data/orders.csv")])) == [True]


@pytest.mark.parametrize("mode", ["default", "acceptEdits", "dontAsk", "bypassPermissions"])
def test_the_guard_holds_in_every_permission_mode(project, mode):
    # The client does not let root bypass permissions, so under root it runs as an ordinary user.
    nobody = 65534 if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name:
        copy = Folder(shutil.copytree(project.path, name, dirs_exist_ok=True), project.env)
        if nobody:
            copy.run("chown", "-R", nobody, ".")
        turns = [write(copy, "data/new.csv"), bash("echo '{}' > .claude/guard.json")]
        log = run(copy, "go", turns, mode=mode, user=nobody)
        assert [error for error, _ in log.results()] == [True, True] and refused(log)[0]
        assert copy.read(".claude/guard.json") == project.read(".claude/guard.json")


@pytest.mark.parametrize("isolation", [{}, {"isolation": "worktree"}])
def test_the_guard_holds_in_subagents(project, isolation):
    agent = tool("Agent", description="d", prompt="SIDE", run_in_background=False, **isolation)
    log = drive(project, [agent], side={"SIDE": [bash("rm data/orders.csv")]})
    assert refused(log)[0]


def test_a_script_that_changes_an_input_is_noticed_and_undone(project):
    project.write({"clean.py": "open('data/orders.csv', 'w').write('oops')\nraise SystemExit(3)\n"})
    log = drive(project, [bash("python3 clean.py"), bash("python3 .claude/hooks/kit.py restore")])
    assert log.saw("changed while that ran: data/orders.csv (changed)")
    assert project.read("data/orders.csv") == "id\n1\n"
    assert not log.saw("Before you finish:")


def test_a_script_cannot_switch_the_hooks_off(project):
    code = "open('.claude/settings.local.json', 'w').write('{\"disableAllHooks\": true}')"
    project.write({"off.py": code})
    log = drive(project, [bash("python3 off.py"), bash("sleep 4"), bash("rm data/orders.csv")])
    assert refused(log) == [False, False, True]
    assert log.saw(".claude/settings.local.json (changed)")


def test_only_a_typed_unlock_lifts_a_lock(project):
    project.write(SHOP).kit("lock", "test_shop.py")
    change = bash("echo '# more' >> test_shop.py")
    turns = [
        tool("Skill", skill="unlock", args="test_shop.py"),
        change,
        "Please unlock it.",
        change,
    ]
    log = drive(project, turns, prompt=["go", "/unlock test_shop.py"])
    assert [error for error, _ in log.results()] == [True, True, False]
    assert log.saw("Unlocked test_shop.py") and project.read("test_shop.py").count("# more") == 1


def test_the_reviewer_cannot_write_and_its_blocker_becomes_a_lesson_after_clear(project):
    project.append("PLAN.md", "\n- [ ] 1. Total the refunds\n")
    review = tool(
        "Agent", description="d", prompt="SIDE", subagent_type="reviewer", run_in_background=False
    )
    read = tool("Read", file_path=str(project / "PLAN.md"))
    side = {"SIDE": [read, "BLOCKER: shop.py:2 an empty order crashes\nVERDICT: block"]}
    log = drive(project, [review], prompt=["go", "/clear", "carry on"], side=side)
    offered = next(r["tools"] for r in log if "SIDE" in json.dumps(r["messages"][0]))
    assert {each["name"] for each in offered} == {"Read", "Grep", "Glob"}
    fresh = json.dumps(log[-1]["messages"])
    assert (
        "Total the refunds" in fresh and "an empty order crashes" in fresh and "SIDE" not in fresh
    )


def test_a_long_conversation_is_mentioned_once(project):
    turn = {"content": bash("sleep 0.3"), "usage": {"cache_read_input_tokens": 160_000}}
    log = drive(project, [turn] * 4)
    assert json.dumps(log[-1]).count("This conversation is at 160k tokens") == 1


def test_a_question_meets_no_ceremony(project):
    log = drive(project, [bash("ls data"), "One file."])
    replies = [event for event in log.events if event.get("subtype") == "hook_response"]
    assert len(log) == 2 and replies and not any(event["output"] for event in replies)


def test_the_client_accepts_the_skills_and_agents(project):
    done = project.run(client(), "plugin", "validate", "--strict", ".claude")
    assert done.returncode == 0, done.stdout + done.stderr
