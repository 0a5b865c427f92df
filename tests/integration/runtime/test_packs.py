"""Packs come from the bundle, and a project's file of the same name is used instead."""

import json

import pytest

from support.wired import SILENT

PACKS = ".claude/kit/packs"
COMMANDS = f"{PACKS}/commands.json"
NO_CURL = {"id": "curl", "on": "command", "programs": "curl", "reason": "Use the client."}


def pack(*rules):
    return json.dumps({"rules": rules}, indent=2)


def without(rule, field):
    return {key: value for key, value in rule.items() if key != field}


def test_the_built_in_packs_need_no_files(project):
    assert not (project / PACKS).exists()
    assert project.offer("git push --force").verdict == "deny"


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_copy_replaces_the_built_in_and_no_other(project, start, newline):
    project.write(
        {COMMANDS: start + pack(NO_CURL).replace("\n", newline), ".env": "API_KEY=made-up-9"}
    )
    assert project.offer("curl example.invalid").reason == "Use the client. (rule curl)"
    assert project.offer("git push --force") == SILENT
    assert project.offer("cat .env").verdict == "deny"
    project.kit("verify")


def test_a_copy_may_have_notes_and_rules_that_are_off(project):
    project.write({COMMANDS: pack({**NO_CURL, "note": "ours"}, {"id": "tag", "action": "off"})})
    assert project.offer("curl example.invalid").verdict == "deny"


def test_a_copy_may_add_a_rule_for_a_stop(project):
    rule = {"id": "one", "on": "question", "reason": "Ask one thing."}
    project.write({COMMANDS: pack(rule)})
    assert "rule one" in project.fire("Stop", last_assistant_message="This? Or that?").reason


def test_a_worktree_without_the_copy_uses_the_main_checkouts(project):
    project.git("worktree", "add", "-q", "../lane")
    lane = str((project / "../lane").resolve())
    reply = project.write({COMMANDS: pack(NO_CURL)}).offer("curl example.invalid", cwd=lane)
    assert reply.verdict == "deny"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("\ufeff\r\n", "it is empty"),
        ('{"rules": [', "line 1"),
        ("<<<<<<< HEAD\n" + pack(NO_CURL), "line 1"),
        (pack(NO_CURL).encode("utf-16"), "line 1"),
        ("[]", '"rules" must be a list of rules'),
        ('{"rules": {}}', '"rules" must be a list of rules'),
        ('{"rules": ["curl"]}', '"rules" must be a list of rules'),
        (pack(without(NO_CURL, "id")), '"id" is missing'),
        (pack(without(NO_CURL, "on")), 'rule "curl": "on" is missing'),
        (pack(without(NO_CURL, "reason")), '"reason" is missing'),
        (pack({**NO_CURL, "on": "comand"}), '"on" must be one of'),
        (pack({**NO_CURL, "action": "dney"}), '"action" must be one of'),
        (pack({**NO_CURL, "on": "text", "patern": "x"}), '"pattern" is missing'),
    ],
)
def test_a_broken_copy_is_named_and_nothing_is_silently_off(project, content, cause):
    reply = project.write({COMMANDS: content}).offer("git push --force")
    assert reply.verdict == "ask"
    for message in (reply.reason, reply.shown, project.kit("verify", status=1)):
        assert f"{COMMANDS} cannot be read" in message
        assert cause in message
        assert "delete it to use the built-in" in message
    assert project.offer_write("data/x").verdict == "deny"


def test_a_copy_that_breaks_after_the_policy_was_checked_is_named(project):
    project.policy(approved=["push"], protected=["golden/"])
    assert project.offer("git push") == SILENT
    project.write({COMMANDS: pack({**NO_CURL, "action": "dney"})})
    assert COMMANDS in project.offer("curl example.invalid").shown
    assert project.offer_write("golden/a").verdict == "deny"
    (project / COMMANDS).unlink()
    assert project.offer("git push --force").verdict == "deny"


def test_a_pack_of_their_own_applies_once_it_is_chosen(project):
    project.write({f"{PACKS}/ours.json": pack(NO_CURL)})
    assert project.offer("curl example.invalid") == SILENT
    assert "one-question, ours, python" in project.policy(packs=["our"]).offer("ls").shown
    project.policy(packs=["commands", "ours"])
    assert project.offer("curl example.invalid").verdict == "deny"
    assert project.offer("git push --force").verdict == "deny"
    reply = project.write({f"{PACKS}/ours.json": ""}).offer("curl example.invalid")
    assert reply.verdict == "ask"
    assert reply.shown.endswith("cannot be read (it is empty).")


def test_saving_what_the_builtin_command_prints_changes_nothing(project):
    names = [name for name in project.kit("builtin").split() if name.startswith("packs/")]
    project.policy(packs=[name[len("packs/") : -len(".json")] for name in names])
    project.write({".env": "API_KEY=made-up-9"})
    commands = ["git push --force", "git tag v1", "cat .env", "echo 'it.only(1)' > a.test.js", "ls"]
    before = [project.offer(command) for command in commands]
    assert [reply.verdict for reply in before] == ["deny", "ask", "deny", "deny", ""]

    (project / PACKS).mkdir()
    for name in names:
        save = f"python3 .claude/hooks/kit.py builtin {name} > .claude/kit/{name}"
        assert project.run("sh", "-c", save).returncode == 0
    assert project.kit("builtin").count("(yours is used instead)") == len(names)
    assert [project.offer(command) for command in commands] == before
    assert project.fire("Stop") == SILENT
    project.kit("verify")
