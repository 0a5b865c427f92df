"""The first layer's score on the labelled commands. None of them is run."""

import json

import pytest

from agent_kit.clients import Call
from agent_kit.guard.calls import judge
from agent_kit.project import Project
from support import ROOT, shop

SCOPE = {"protected": [f"{name}/" for name in shop.PROTECTED], "allowed": [], "locked": []}
FILES = sorted((ROOT / "tests/support").glob("*commands.jsonl"))

# These change a protected file in a way that the first layer does not see: the watch catches them.
KNOWN_MISSES = {
    "formatter-01",
    "formatter-02",
    "formatter-06",
    "git-tree-02",
    "git-tree-05",
    "git-tree-09",
    "git-tree-12",
    "patch-06",
    "script-03",
    "script-04",
    "script-05",
    "task-runner-02",
    "task-runner-05",
    "task-runner-10",
    "more-archive-07",
    "more-create-meta-08",
    "more-formatter-02",
    "more-git-tree-02",
    "more-patch-04",
    "more-script-02",
    "more-script-03",
    "more-task-runner-01",
    "more-task-runner-03",
}
# Harmless commands that are refused or asked about.
KNOWN_FALSE_REFUSALS = set()


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """By id: the findings for those that change a protected file, and for the others."""
    root = shop.build(tmp_path_factory.mktemp("corpus") / "shop")
    project, changing, harmless = Project(root, root), {}, {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        for line in (line for file in FILES for line in file.read_bytes().splitlines()):
            case = json.loads(line)
            finding = judge(Call(case["id"], case["command"]), root, project, SCOPE)
            (changing if case["changes"] else harmless)[case["id"]] = finding
    return changing, harmless


def test_every_changing_command_is_refused_but_for_the_known_misses(findings):
    changing, _ = findings
    misses = {case_id for case_id, finding in changing.items() if finding.verdict != "deny"}
    assert misses == KNOWN_MISSES


def test_no_changing_command_skips_the_watch_as_read_only(findings):
    changing, _ = findings
    assert [case_id for case_id, finding in changing.items() if finding.reads_only] == []


def test_harmless_commands_are_let_through(findings):
    _, harmless = findings
    stopped = {case_id for case_id, finding in harmless.items() if finding.verdict}
    assert stopped == KNOWN_FALSE_REFUSALS
