"""Clients that load Claude Code's settings by themselves, on the payloads that they send."""

import itertools
import json

import pytest

TEST = "import shop\ndef test_a():\n    assert shop.X == 1\n"
PATCH = "*** Begin Patch\n*** Update File: FILE\n@@\n-1\n+2\n*** End Patch"
SECONDS = itertools.count()


def send(project, payload):
    """The reply of the command in settings.json. Not every client looks at its matchers."""
    command = project.commands("Stop")[0]
    done = project.run("sh", "-c", command, feed=json.dumps(payload))
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


def copilot(project, event, **fields):
    common = {"session_id": "s", "timestamp": f"2027-01-05T10:{next(SECONDS)}", "cwd": str(project)}
    return {**common, "hook_event_name": event, **fields}


def cursor(project, event, **fields):
    common = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(project)]}
    return {**common, "cwd": "", "hook_event_name": event[0].lower() + event[1:], **fields}


@pytest.fixture
def shop(project):
    return project.write({"shop.py": "X = 1\n", "test_shop.py": TEST}).commit()


@pytest.mark.parametrize(
    ("client", "tool", "given"),
    [
        (copilot, "Write", {"path": "FILE", "file_text": "x"}),
        (copilot, "Edit", {"path": "FILE", "old_str": "1", "new_str": "2"}),
        (copilot, "Edit", PATCH),
        (copilot, "Bash", {"command": "echo x > FILE"}),
        (copilot, "run_in_terminal", {"command": "rm FILE", "isBackground": False}),
        (copilot, "create_file", {"filePath": "FILE", "content": "x"}),
        (copilot, "multi_replace_string_in_file", {"replacements": [{"filePath": "FILE"}]}),
        (copilot, "apply_patch", {"input": PATCH}),
        (cursor, "Shell", {"command": "rm FILE"}),
        (cursor, "Write", {"file_path": "FILE", "content": "x"}),
        (cursor, "Delete", {"path": "FILE"}),
    ],
)
def test_a_harmless_edit_passes_in_silence_and_one_of_an_input_is_refused(
    shop, client, tool, given
):
    def offer(file):
        inputs = json.loads(json.dumps(given).replace("FILE", file))
        return send(shop, client(shop, "PreToolUse", tool_name=tool, tool_input=inputs))

    assert offer("shop.py") == {}
    assert offer("data/orders.csv")["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize(("client", "key"), [(copilot, "reason"), (cursor, "followup_message")])
def test_an_edit_with_no_event_after_it_is_journalled_and_questioned_once(shop, client, key):
    given = {"path": "shop.py", "old_string": "1", "new_string": "2"}
    send(shop, client(shop, "PreToolUse", tool_name="Edit", tool_input=given))
    shop.write({"shop.py": "X = 2\n"})
    reason = send(shop, client(shop, "Stop"))[key]
    assert "shop.py" in reason
    send(shop, client(shop, "UserPromptSubmit", prompt=reason))
    last = send(shop, client(shop, "Stop", stop_hook_active=True, loop_count=1))
    assert key not in last and "unverified" in last["systemMessage"]
    shop.kit("undo")
    assert shop.read("shop.py") == "X = 1\n"


def test_an_event_that_both_settings_files_deliver_is_handled_once(shop):
    typed = copilot(shop, "UserPromptSubmit", prompt="/fix the total")
    assert "Asked for: the total" in send(shop, typed)["additionalContext"]
    assert send(shop, typed) == {}


def test_cursor_cannot_ask_so_it_refuses(shop):
    given = {"file_path": ".claude/guard.json", "content": "{}"}
    reply = send(shop, cursor(shop, "PreToolUse", tool_name="Write", tool_input=given))
    assert reply["permission"] == "deny" and "leave this for them" in reply["agent_message"]


@pytest.mark.parametrize(
    "payload",
    [{"event": "before", "tool": "edit"}, {"hook_event_name": "PreToolUse", "tool_name": "edit"}],
)
def test_a_client_that_is_not_known_is_told_so_once(shop, payload):
    first = send(shop, payload)
    assert list(first) == ["systemMessage"] and "nothing is guarded" in first["systemMessage"]
    assert send(shop, payload) == {}


def test_in_cursor_a_playbooks_note_follows_the_first_call(shop):
    send(shop, cursor(shop, "beforeSubmitPrompt", prompt="/fix the total"))
    after = cursor(shop, "PostToolUse", tool_name="Shell", tool_input={"command": "ls"})
    assert "Asked for: the total" in send(shop, after)["additional_context"]
    assert send(shop, after) == {}
