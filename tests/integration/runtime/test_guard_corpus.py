"""The first layer's score on the labelled commands. None of them is run."""

import json

import pytest

from agent_kit.clients import Call
from agent_kit.guard.before import judge
from agent_kit.project import Project
from support import ROOT, shop

SCOPE = {"protected": [f"{name}/" for name in shop.PROTECTED], "allowed": [], "locked": []}
FILES = sorted((ROOT / "tests/support").glob("*commands.jsonl"))


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """By command: the findings for those that change a protected file, and for the others."""
    root = shop.build(tmp_path_factory.mktemp("corpus") / "shop")
    project, changing, harmless = Project(root, root), {}, {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        for line in (line for file in FILES for line in file.read_bytes().splitlines()):
            case = json.loads(line)
            finding = judge(Call(case["id"], case["command"]), root, project, SCOPE)
            (changing if case["changes"] else harmless)[case["command"]] = finding
    return changing, harmless


def test_most_changing_commands_are_refused(findings):
    changing, _ = findings
    let_by = [command for command, finding in changing.items() if finding.verdict != "deny"]
    assert len(let_by) <= 0.2 * len(changing), let_by


def test_no_changing_command_skips_the_watch_as_read_only(findings):
    changing, _ = findings
    assert [command for command, finding in changing.items() if finding.reads_only] == []


def test_harmless_commands_are_let_through(findings):
    _, harmless = findings
    stopped = [command for command, finding in harmless.items() if finding.verdict]
    assert len(stopped) < 0.01 * len(harmless), stopped
