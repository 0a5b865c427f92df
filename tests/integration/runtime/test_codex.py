"""Codex's payloads, through the commands in .codex/hooks.json. And approval at a terminal."""

import json

import pytest

from support.terminal import at_terminal
from support.wired import SILENT, Project, call

TEST = "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"


class Codex(Project):
    wiring = ".codex/hooks.json"

    def patch(self, *lines, event="PreToolUse", **fields):
        text = "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])
        return self.fire(event, **call("apply_patch", command=text), **fields)


@pytest.fixture
def codex(project):
    project.cli("init", "--agent", "codex")
    project.write({"shop.py": "total = sum\n", "test_shop.py": TEST}).commit()
    return Codex(project.path, project.env)


@pytest.mark.parametrize(
    "lines",
    [
        ["*** Add File: data/new.csv", "+x"],
        ["*** Update File: data/orders.csv", "@@", "-1", "+2"],
        ["*** Delete File: data/orders.csv"],
        ["*** Update File: shop.py", "*** Move to: data/shop.py"],
        ["*** Update File: data/orders.csv", "*** Move to: orders.csv"],
        ["*** Add File: fine.py", "+x", "*** Delete File: ./src/../data/orders.csv"],
        ["  *** Delete File: data/orders.csv\r"],
        ["*** Delete File: .claude/hooks/kit.py"],
    ],
)
def test_a_patch_to_a_guarded_file_is_refused(codex, lines):
    assert codex.patch(*lines).verdict == "deny"


def test_paths_are_taken_from_where_the_patch_runs(codex):
    inside = {"cwd": str(codex / "data")}
    assert codex.patch("*** Delete File: orders.csv", **inside).verdict == "deny"
    assert codex.patch("*** Add File: ../a.py", "+x", **inside) == SILENT


def test_a_header_in_a_files_text_is_text(codex):
    assert codex.patch("*** Add File: a.md", "+*** Delete File: data/orders.csv") == SILENT
    assert codex.patch("*** Update File: a.md", " *** Delete File: data/orders.csv") == SILENT


def test_what_would_be_a_question_is_a_refusal(codex):
    """Codex runs the call if a hook answers "ask"."""
    for name in (".claude/guard.json", ".codex/hooks.json"):
        reply = codex.patch(f"*** Delete File: {name}")
        assert reply.verdict == "deny" and "leave this for them" in reply.reason


def test_content_rules_read_the_added_lines(codex):
    skip = ["*** Update File: test_shop.py", "@@", "+@pytest.mark.skip", " def test_total():"]
    codex.write({"test_shop.py": "def test_total():\n    pass\n\ndef test_tax():\n    pass\n"})
    assert "test_shop.py:1:" in codex.patch(*skip).reason
    in_body = [skip[0], "@@ def test_total():", "+    pytest.skip()"]
    assert "test_shop.py:2:" in codex.patch(*in_body).reason
    assert not codex.patch(*skip[:3], "+def test_new(): ...", skip[3]).verdict


def test_a_patch_is_followed_by_the_tests(codex):
    codex.write({"shop.py": "total = max\n"})
    told = codex.patch("*** Update File: shop.py", event="PostToolUse").told
    assert "test_shop.py::test_total" in told


def test_a_broken_kit_refuses(codex):
    codex.prepend_to_module("events.py", "def (")
    assert codex.patch("*** Add File: a.py", "+x").verdict == "deny"


def test_the_agreement_is_handed_over_only_if_agents_md_lacks_it(codex):
    assert "Working agreement" not in codex.fire("SessionStart", source="startup").told
    told = codex.write({"AGENTS.md": "Ours.\n"}).fire("SessionStart", source="startup").told
    assert "Working agreement" in told and "kit.py check" in told


def test_only_a_terminal_unlocks(codex):
    codex.kit("lock", "test_shop.py")
    edit = ["*** Update File: test_shop.py", "@@", "+# note"]
    reply = codex.fire("UserPromptSubmit", prompt="$unlock test_shop.py")
    assert "Nothing changed" in reply.shown and "agent-starter approve" in reply.shown
    assert "Only a person approves" in codex.cli("approve", "unlock", "test_shop.py", status=1)
    assert codex.offer("agent-starter approve unlock test_shop.py").verdict == "deny"
    assert codex.patch(*edit).verdict == "deny"
    assert "Unlocked" in at_terminal(codex, "approve", "unlock", "test_shop.py")
    assert codex.patch(*edit) == SILENT


def test_codexs_own_terminal_is_not_a_person(codex):
    codex.env["CODEX_THREAD_ID"] = "1"
    assert "Only a person" in at_terminal(codex, "approve", status=1)


def test_a_card_is_shown_and_approved_at_a_terminal(codex):
    def phase():
        return json.loads(codex.kit("status", "--json"))["phase"]

    assert "workflow" in at_terminal(codex, "approve", status=1).lower()
    codex.fire("UserPromptSubmit", prompt="$step in 3h mode new Rank the refunds")
    assert "No card is waiting" in at_terminal(codex, "approve")
    codex.kit("check")
    answers = [
        "User: finance",
        "Input: orders",
        "Done: a ranking",
        "Costliest mistake: a wrong sum",
    ]
    codex.append("PROMPT.md", "".join(f"- {answer}\n" for answer in answers))
    codex.kit("check")
    codex.fire("Stop", last_assistant_message="Say: ready.\nNext: the plan.")
    codex.fire("UserPromptSubmit", prompt="$step")
    assert "You decide" in at_terminal(codex, "approve", answer="", status=1)
    assert phase() == "capture"
    assert "Approved" in at_terminal(codex, "approve")
    assert phase() == "plan"
    assert "kit.py check" in codex.fire("UserPromptSubmit", prompt="Go on.").told
