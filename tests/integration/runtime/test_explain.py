"""`kit.py explain` gives the hook's verdict and reason. No command here is run."""

import json
import os

import pytest

from agent_kit import commands, events
from agent_kit import project as project_module
from support import ROOT, shop
from support.wired import call

NO_OBJECTION = (
    "allow    It only reads.\n",
    "allow    No guarded write can be seen in it. The watch checks afterwards.\n",
)


def assert_agrees(explanation, verdict, reason, warning):
    lines = explanation.splitlines(keepends=True)
    judgement = "".join(line for line in lines if not line.startswith("writes   "))
    judgement, _, explained_warning = judgement.partition("warn     ")
    if verdict:
        assert judgement == f"{verdict:<9}{reason}\n"
    else:
        assert judgement in NO_OBJECTION
    assert explained_warning.strip() == warning


def ask_both(project, command):
    """Check that the two agree, and return the hook's reply."""
    explanation = project.kit("explain", command)
    reply = project.offer(command)
    assert_agrees(explanation, reply.verdict, reply.reason, reply.told)
    return reply


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("git push --force", "deny"),
        ("cat .env", "deny"),
        ("git commit --no-verify", "deny"),
        ("git push --force; git reset --hard; cat .env", "deny"),
        ("git push", "ask"),
        ("echo > .claude/guard.json", "ask"),
        ("make", ""),
    ],
)
def test_the_default_rules(project, command, verdict):
    assert ask_both(project.write({".env": "API_KEY=made-up-9"}), command).verdict == verdict


def test_a_command_may_follow_two_dashes(project):
    assert "deny     data" in project.kit("explain", "--", "rm", "-rf", "data")


def test_a_rule_that_warns(project):
    rule = {"id": "pip", "on": "command", "programs": "pip", "action": "warn", "reason": "Use uv."}
    reply = ask_both(project.policy(rules=[rule]), "pip install rich")
    assert (reply.verdict, reply.told) == ("", "Use uv. (rule pip)")


def test_during_a_workflow(project):
    assert ask_both(project.policy(approved=["push"]).commit(), "git push").verdict == ""
    project.fire("UserPromptExpansion", command_name="step", command_args="demo 23:59 Refunds")
    reply = ask_both(project, "git push")
    assert (reply.verdict, reply.reason) == ("ask", "Nothing is pushed without a person.")
    assert ask_both(project, f"python3 {project}/.claude/hooks/kit.py check").verdict == "allow"


def test_a_pack_that_cannot_be_read(project):
    project.write({".claude/kit/packs/commands.json": "{"})
    assert ask_both(project, "git push --force").verdict == "ask"


def test_a_check_that_breaks_loses_no_refusal_and_is_never_an_allow(project):
    project.prepend_to_module("rules/__init__.py", "(")
    assert "deny     data/x is protected" in project.kit("explain", "echo > data/x", status=1)
    explanation = project.kit("explain", "git push --force", status=1)
    assert "explain failed" in explanation
    assert "allow" not in explanation


def test_it_logs_no_refusal_and_begins_no_watch(project):
    project.kit("explain", "ls")
    tree = project.tree()
    for command in ["rm -r data"] * 3 + ["git push --force", "./job &"]:
        project.kit("explain", command)
    assert project.tree() == tree
    state = os.listdir(project / ".git/agent-starter")
    assert [name for name in state if not name.startswith("good-")] == []


def test_every_labelled_command(scratch, tmp_path, monkeypatch, capsys):
    """In process, since two starts of Python for each command would take minutes."""
    root = shop.build(tmp_path / "shop")
    policy = {"protected": [f"{name}/" for name in shop.PROTECTED]}
    project = scratch("shop").write({".claude/guard.json": json.dumps(policy)})
    monkeypatch.setattr(project_module, "KIT_HOME", str(root))
    monkeypatch.setenv("HOME", project.env["HOME"])
    monkeypatch.chdir(root)
    verdicts = set()
    for file in (ROOT / "tests/support").glob("*commands.jsonl"):
        for line in file.read_bytes().splitlines():
            command = json.loads(line)["command"]
            assert commands.run(["explain", command]) == 0
            payload = project.payload("PreToolUse", **call("Bash", command=command))
            reply = json.loads(events.handle(payload.encode()) or "{}")
            fields = reply.get("hookSpecificOutput", {})
            verdict = fields.get("permissionDecision", "")
            reason = fields.get("permissionDecisionReason", "")
            warning = fields.get("additionalContext", "")
            assert_agrees(capsys.readouterr().out, verdict, reason, warning)
            verdicts.add(verdict)
    assert {"", "deny"} <= verdicts
