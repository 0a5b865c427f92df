"""The questions before a kit.py command that runs project code. Nothing is run."""

import json

import pytest

from agent_kit import typed_command
from agent_kit.project import Project
from agent_kit.testing import approved_hosts
from support.wired import call

ENV = "DATABASE_URL=postgres://app:hunter2@db.shop.invalid/shop\n"


@pytest.fixture
def shop(kit):
    return kit.write({".claude/guard.json": '{"test_command": "python -m pytest"}'})


def settings(shop, **rules):
    shop.write({".claude/settings.local.json": json.dumps({"permissions": rules})})


def kit_py(shop, arguments):
    return f"{shop.kit_py()} {arguments}"


def approved(shop):
    return approved_hosts.load(Project(str(shop)))


@pytest.mark.parametrize("arguments", ["test", "test --json | tail", "check", "lane merge 2"])
def test_an_ask_rule_is_put_to_the_person_even_once_commands_are_allowed(shop, arguments):
    shop.type("/fix it")
    shop.type("/step allow")
    assert shop.offer(kit_py(shop, arguments)).verdict != "ask"
    settings(shop, ask=["Bash(pytest:*)"])
    reply = shop.offer(kit_py(shop, arguments))
    assert reply.verdict == "ask"
    assert "Bash(pytest:*)" in reply.reason
    assert "`python -m pytest`" in reply.reason


def test_it_is_asked_with_no_workflow_and_only_where_something_would_run(shop):
    settings(shop, ask=["Bash(pytest:*)"])
    for command in ("agent-starter test", "uvx agent-starter doctor", ".claude/hooks/kit.py test"):
        assert shop.offer(command).verdict == "ask"
    for arguments in ("status", "lane list", "test --help", "note tried test"):
        assert shop.offer(kit_py(shop, arguments)).verdict == ""
    assert shop.offer("echo kit.py test").verdict == ""


def test_each_suite_is_asked_about_in_its_own_folder(shop):
    suites = [{"folder": "web", "command": "npm test"}, {"folder": "api", "command": "pytest"}]
    shop.write({".claude/guard.json": json.dumps({"suites": suites}), "api/.env": ENV})
    shop.write({"web/package.json": '{"scripts": {"test": "vitest run"}}'})
    settings(shop, ask=["Bash(vitest *)"])
    reason = shop.offer(kit_py(shop, "test")).reason
    assert "`npm test`" in reason
    assert "db.shop.invalid" in reason


def test_a_check_asks_about_the_demo_too(shop):
    settings(shop, ask=["Bash(node *)"])
    shop.write({"PLAN.md": "# Plan\n\nDemo: `node demo.js`\n"})
    assert "`node demo.js`" in shop.offer(kit_py(shop, "check")).reason
    assert shop.offer(kit_py(shop, "test")).verdict == ""


def test_a_check_asks_about_a_measurement_and_the_demo_command_only_about_the_demo(shop):
    settings(shop, ask=["Bash(node *)"])
    plan = "- [ ] 1. Sort\n  - Measure: f1 above 0.8 by `node f1.js`\n\nDemo: `node demo.js`\n"
    shop.write({"PLAN.md": plan})
    assert "`node f1.js`" in shop.offer(kit_py(shop, "check")).reason
    reason = shop.offer(kit_py(shop, "demo")).reason
    assert "`node demo.js`" in reason and "f1.js" not in reason


@pytest.mark.parametrize(
    "files",
    [
        {".env": ENV},
        {".claude/settings.json": '{"permissions": {"ask": ["Bash(pytest:*)"]}}'},
        {".claude/settings.json": '{"permissions": {"deny": ["Bash(pytest:*)"]}}'},
    ],
)
def test_the_test_command_itself_is_then_left_to_the_client(shop, files):
    shop.type("/fix it")
    shop.type("/step allow")
    assert shop.offer("python -m pytest").verdict == "allow"
    assert shop.write(files).offer("python -m pytest").verdict == ""


def test_a_check_outside_the_sandbox_is_left_to_the_client(shop):
    shop.type("/fix it")
    outside = call("Bash", command=kit_py(shop, "check"), dangerouslyDisableSandbox=True)
    assert shop.offer(kit_py(shop, "check")).verdict == "allow"
    assert shop.fire("PreToolUse", **outside).verdict == ""


@pytest.mark.parametrize("ending", ["PostToolUse", "PostToolUseFailure"])
def test_a_yes_is_remembered_for_that_host(shop, ending):
    use = call("Bash", command=kit_py(shop, "test"))
    reply = shop.write({".env": ENV}).fire("PreToolUse", **use)
    assert reply.verdict == "ask"
    assert "db.shop.invalid" in reply.reason
    assert "hunter2" not in reply.reason
    shop.write({".env": ENV + "REDIS_HOST=cache.shop.invalid\n"})  # after the question was put
    shop.fire(ending, **use)
    assert approved(shop) == ["db.shop.invalid"]
    reason = shop.offer(kit_py(shop, "test")).reason
    assert "cache.shop.invalid" in reason
    assert "db.shop.invalid" not in reason
    assert shop.write({".env": ENV}).offer(kit_py(shop, "test")).verdict == ""


def test_nothing_but_a_yes_approves(shop):
    refused = call("Bash", command=kit_py(shop, "test"))
    shop.write({".env": ENV}).fire("PreToolUse", **refused)
    shop.fire("PostToolBatch", tool_calls=[refused])
    shop.fire("PostToolUse", **call("Bash", command=kit_py(shop, "test")))
    assert "db.shop.invalid" in shop.kit("explain", kit_py(shop, "test"))
    assert shop.offer(kit_py(shop, "approve database")).verdict == "deny"
    assert "Only a person" in shop.kit("approve", "database", status=1)
    assert shop.offer_write(".git/agent-starter/databases.json").verdict == "deny"
    assert approved(shop) == []


def test_the_host_is_shown_beside_another_question(shop):
    command = f"{kit_py(shop, 'undo --purge')} && {kit_py(shop, 'test')}"
    reason = shop.write({".env": ENV}).offer(command).reason
    assert "removes every copy" in reason
    assert "db.shop.invalid" in reason


def test_where_no_one_can_be_asked_the_person_agrees_at_a_terminal(shop, monkeypatch):
    use = call("Bash", command=kit_py(shop, "test"))
    reply = shop.write({".env": ENV}).fire("PreToolUse", permission_mode="bypassPermissions", **use)
    assert reply.verdict == "deny"
    assert "approve database" in reply.reason
    shop.fire("PostToolUse", **use)
    monkeypatch.setattr(typed_command, "_is_persons_terminal", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: "n")
    shop.kit("approve", "database", status=1)
    assert approved(shop) == []
    monkeypatch.setattr("builtins.input", lambda _: "y")
    shop.kit("approve", "database")
    assert approved(shop) == ["db.shop.invalid"]


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({".env": ENV}, [], "approve database"),
        ({".claude/settings.json": '{"permissions": {"ask": ["Bash"]}}'}, [], "ask rule"),
        (
            {".claude/settings.json": '{"permissions": {"deny": ["Bash(node *)"]}}'},
            ["--benchmark", "node bench.js"],
            "deny rule",
        ),
        (
            {".claude/settings.json": '{"sandbox": {"enabled": true}}'},
            ["--attempts", "2"],
            "without --attempts",
        ),
    ],
)
def test_the_loop_does_not_start_what_it_could_not_test(shop, files, options, cause):
    shop.write({**files, "client": ""})
    (shop / "client").chmod(0o755)
    assert cause in shop.kit("loop", "--client", "./client", *options, status=1)
