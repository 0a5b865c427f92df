"""What the door lets the kit run, and what it says when it does not. Nothing is run."""

import json
import os
import plistlib

import pytest

from agent_kit import project as project_module
from agent_kit.clients import Event, claude_settings
from agent_kit.config import Config
from agent_kit.project import Project
from agent_kit.testing.door import Closed, Door
from support import posix_only

SANDBOX_ON = json.dumps({"sandbox": {"enabled": True}})
SANDBOX_OFF = json.dumps({"sandbox": {"enabled": False}})
# From the lowest to the highest, each from the project's root.
LEVELS = [
    "../home/.claude/settings.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    "../managed/managed-settings.json",
    "../managed/managed-settings.d/10-tests.json",
    "../home/.claude/remote-settings.json",
]
SCRIPTS = {
    "package.json": json.dumps(
        {
            "scripts": {
                "pretest": "rm -rf dist && prisma migrate reset",
                "test": "npm run unit",
                "unit": "cross-env TZ=UTC jest --ci",
            }
        }
    ),
    "web/package.json": '{"scripts": {"test": "vitest run"}}',
    "Makefile": "test: lint\n\t@pytest -q\nlint:\n\truff check\n",
    "run-tests.sh": "#!/bin/sh\nset -e\nexec python -m pytest\n",
}


def rules(**lists):
    return json.dumps({"permissions": lists})


def door(kit, automatic, **event_fields):
    project = Project(str(kit), str(kit))
    event = None
    if automatic:
        event = Event("after_batch", str(kit), "s")
        vars(event).update(event_fields)
    return Door(project, Config(project), event)


def names(refusal, text):
    """Tell whether a refusal has this text, whichever way the slashes in its paths lean."""
    return text.replace(os.sep, "/") in str(refusal).replace(os.sep, "/")


def closed(admit, command="pytest", folder="."):
    with pytest.raises(Closed) as raised:
        admit(command, folder)
    return raised.value


def test_scope_off_stops_only_automatic_test_runs(kit):
    kit.write({".claude/guard.json": '{"test_scope": "off"}'})
    refusal = closed(door(kit, automatic=True).admit)
    assert '"test_scope" is "off"' in str(refusal)
    assert refusal.agent_can_run
    assert not refusal.tell_person
    door(kit, automatic=True).admit_tool("ruff format")
    door(kit, automatic=False).admit("pytest")


def test_the_plugin_runs_nothing_by_itself_in_a_fresh_clone(kit, monkeypatch):
    automatic = door(kit, automatic=True)
    monkeypatch.setattr(project_module, "PLUGIN", True)
    assert "no .claude/guard.json" in str(closed(automatic.admit))
    assert closed(automatic.admit_tool, "ruff format").agent_can_run
    door(kit, automatic=False).admit("pytest")


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("automatic", [True, False])
def test_a_denial_at_any_level_stops_every_run_and_is_named(kit, level, automatic):
    kit.write({level: rules(deny=["Bash(pytest:*)"], ask=["Bash"], allow=["Bash(pytest:*)"])})
    refusal = closed(door(kit, automatic).admit)
    assert names(refusal, f"deny rule Bash(pytest:*) in {(kit / level).resolve()} ")
    assert not refusal.agent_can_run
    assert refusal.tell_person


def test_the_users_folder_and_the_sessions_may_be_elsewhere(kit, monkeypatch):
    kit.write({"../config/settings.json": rules(deny=["Bash(pytest *)"])})
    kit.write({"api/.claude/settings.json": rules(deny=["Bash(jest *)"])})
    door(kit, automatic=True).admit("pytest && jest")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(kit / "../config"))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(kit / "api"))
    assert names(closed(door(kit, automatic=True).admit, "pytest"), "config/settings.json")
    assert names(closed(door(kit, automatic=True).admit, "jest"), "api/.claude")


def test_a_device_profile_counts(kit):
    profile = plistlib.dumps({"permissions": {"deny": ["Bash(pytest *)"]}}).decode()
    kit.write({f"../profiles/{claude_settings.PROFILE}": profile})
    assert claude_settings.PROFILE in str(closed(door(kit, automatic=True).admit))


@pytest.mark.parametrize(
    ("rule", "command"),
    [
        ("Bash", "pytest"),
        ("Bash(*)", "pytest"),
        ("*", "pytest"),
        ("Bash(pytest *)", "pytest"),
        ("Bash(pytest*)", "pytest -q"),
        ("Bash(pytest)", "pytest -q"),
        ("Bash(* --runslow *)", "pytest --runslow tests"),
        ("PowerShell(PyTest *)", "pytest -q"),
        ("Bash(pytest:*)", "ruff check && CI=1 timeout 60 pytest -q | tail"),
        ("Bash(pytest:*)", "(cd web; pytest)"),
        ("Bash(pytest:*)", "sh -c 'pytest -q'"),
        ("Bash(pytest:*)", "python3 -m pytest"),
        ("Bash(pytest:*)", ".venv/bin/pytest"),
        ("Bash(pytest:*)", ".venv/Scripts/pytest.exe"),
        ("Bash(pytest:*)", "uv run --group dev pytest"),
        ("Bash(pytest:*)", "poetry run python -m pytest"),
        ("Bash(pytest:*)", "coverage run -m pytest"),
        ("Bash(pytest:*)", "docker compose exec web pytest"),
        ("Bash(pytest:*)", "make test"),
        ("Bash(pytest:*)", "./run-tests.sh"),
        ("Bash(pytest:*)", "sh run-tests.sh"),
        ("Bash(python -m pytest:*)", "pytest"),
        ("Bash(uv run pytest *)", "python -m pytest"),
        ("Bash(.venv/bin/pytest *)", "pytest"),
        ("Bash(python manage.py test:*)", "python3 manage.py test"),
        ("Bash(npm test)", "npm test"),
        ("Bash(npm test)", "npm run test --silent -- --ci"),
        ("Bash(npm run test:*)", "npm test"),
        ("Bash(npm run unit)", "npm test"),
        ("Bash(jest:*)", "npm test"),
        ("Bash(npx jest:*)", "yarn test"),
        ("Bash(jest:*)", "node node_modules/jest/bin/jest.js"),
        ("Bash(npx prisma migrate reset *)", "npm test"),
        ("Bash(vitest *)", "cd web && npm test"),
        ("Bash(rm -rf *)", "rm -rf build && pytest"),
    ],
)
def test_a_rule_covers_what_a_command_stands_for(kit, rule, command):
    kit.write({**SCRIPTS, ".claude/settings.json": rules(deny=[rule])})
    assert rule in str(closed(door(kit, automatic=True).admit, command))


@pytest.mark.parametrize(
    ("rule", "command"),
    [
        ("Bash(pytest:*)", "pytest-watch"),
        ("Bash(pytest:*)", "npm test"),
        ("Bash(pytest --runslow:*)", "pytest -q"),
        ("Bash(python)", "python -m pytest"),
        ("Bash(python -c *)", "python -m pytest -c pytest.ini"),
        ("Bash(python:*)", "uv run pytest"),
        ("Bash(npx *)", "pytest"),
        ("Bash(docker:*)", "pytest tests/docker"),
        ("Bash(format:*)", "mix format"),
        ("Bash(npm publish:*)", "npm test"),
        ("Bash(rm -rf *)", "npm test"),
        ("Bash(vitest *)", "npm test"),
        ("Read(pytest*)", "pytest"),
        ("WebFetch", "pytest"),
        pytest.param("PowerShell", "pytest", marks=posix_only),
    ],
)
def test_a_rule_on_something_else_stops_nothing(kit, rule, command):
    kit.write({**SCRIPTS, ".claude/settings.json": rules(deny=[rule])})
    assert door(kit, automatic=True).rule_for(command) is None


def test_scripts_are_looked_up_in_the_suites_folder(kit):
    kit.write({**SCRIPTS, ".claude/settings.json": rules(deny=["Bash(vitest *)"])})
    assert "vitest" in str(closed(door(kit, automatic=True).admit, "npm test", "web"))


@pytest.mark.parametrize(
    "text",
    ["{,}", "[]", '{"permissions": []}', '{"permissions": {"deny": "Bash", "ask": [1, null]}}'],
)
def test_settings_of_another_shape_hold_no_rule(kit, text):
    kit.write({".claude/settings.json": text})
    assert door(kit, automatic=True).safety.rules == []


def test_an_ask_rule_leaves_the_run_to_a_command_that_asks(kit):
    kit.write({".claude/settings.json": rules(ask=["Bash(pytest:*)", "Bash(ruff:*)"])})
    refusal = closed(door(kit, automatic=True).admit)
    assert "ask rule Bash(pytest:*)" in str(refusal)
    assert str(refusal).endswith("kit.py test")
    assert refusal.agent_can_run
    door(kit, automatic=False).admit("pytest")
    assert "Run `ruff` yourself" in str(
        closed(door(kit, automatic=False).admit_tool, "ruff format")
    )


def test_where_no_one_can_be_asked_the_agent_is_not_sent_to_ask(kit):
    kit.write({".claude/settings.json": rules(ask=["Bash(pytest:*)"])})
    refusal = closed(door(kit, automatic=True, can_ask=False).admit)
    assert "at a terminal" in str(refusal)
    assert not refusal.agent_can_run
    assert refusal.tell_person


def test_scope_off_does_not_send_the_agent_to_a_denied_command(kit):
    kit.write({".claude/guard.json": '{"test_scope": "off"}'})
    kit.write({".claude/settings.json": rules(deny=["Bash(pytest:*)"])})
    refusal = closed(door(kit, automatic=True).admit)
    assert not refusal.agent_can_run
    assert not refusal.tell_person


def test_with_the_sandbox_on_nothing_runs_from_a_hook(kit):
    kit.write({".claude/settings.local.json": SANDBOX_ON})
    refusal = closed(door(kit, automatic=True, can_ask=False).admit)
    assert names(refusal, f"sandbox is on in {kit}/.claude/settings.local.json")
    assert str(refusal).endswith("kit.py test")
    assert refusal.agent_can_run
    assert "sandbox" in str(closed(door(kit, automatic=True).admit_tool, "ruff format"))
    door(kit, automatic=False).admit("pytest")
    door(kit, automatic=False).admit_tool("ruff format")


@pytest.mark.parametrize(("lower", "higher"), list(zip(LEVELS, LEVELS[1:])))
def test_the_highest_level_that_names_the_sandbox_decides(kit, lower, higher):
    kit.write({lower: SANDBOX_ON, higher: '{"sandbox": {"excludedCommands": []}}'})
    assert door(kit, automatic=True).safety.sandbox_source
    kit.write({higher: SANDBOX_OFF})
    assert not door(kit, automatic=True).safety.sandbox_source
    kit.write({lower: SANDBOX_OFF, higher: SANDBOX_ON})
    assert door(kit, automatic=True).safety.sandbox_source


def test_a_database_in_the_suites_folder_holds_back_its_tests_and_no_formatter(kit):
    kit.write({"api/.env": "DATABASE_URL=postgres://app:hunter2@db.shop.invalid/shop\n"})
    refusal = closed(door(kit, automatic=True).admit, "pytest", "api")
    assert names(refusal, f"db.shop.invalid (DATABASE_URL in {kit}/api/.env)")
    assert "hunter2" not in str(refusal)
    assert refusal.agent_can_run
    door(kit, automatic=True).admit("npm test", "web")
    door(kit, automatic=True).admit_tool("ruff format", "api")


def test_in_codex_its_own_rules_hold(kit, monkeypatch):
    text = """
# Tests
prefix_rule(pattern=["git"], decision="allow")
prefix_rule(pattern=["go", "test"])
prefix_rule(pattern=["cargo", ["test", "bench"]], decision="prompt")
prefix_rule(
    pattern = ["pytest"],
    decision = "forbidden",
    justification = "It empties the database",
)
"""
    kit.write({"../home/.codex/rules/default.rules": text, ".codex/rules/a.rules": "prompt("})
    in_codex = door(kit, automatic=True, client="codex")
    assert "default.rules" in str(closed(in_codex.admit, "python -m pytest"))
    assert not closed(in_codex.admit, "cargo test --all").agent_can_run
    in_codex.admit("go test ./...")
    door(kit, automatic=True).admit("pytest")
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    assert "deny rule" in str(closed(door(kit, automatic=False).admit))
