"""CARD.md, RUNBOOK.md and COMMANDS.md stay true to the workflow data."""

import re

import pytest

from agent_kit.own_names import COMMANDS
from agent_kit.wording import duration
from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.definition import MODES, load
from agent_kit.project import Project
from agent_kit.workflow.plain_words import phase_name
from support import ROOT

KIT = ROOT / "template/.claude/kit"
TEMPLATE = Project(str(ROOT / "template"), str(ROOT / "template"))
PHASES = load(TEMPLATE, "build-day", GATES).phases


def test_the_card_has_each_phase_with_its_share_and_decision():
    rows = [
        [cell.strip() for cell in line.split("|")[1:4]]
        for line in (KIT / "CARD.md").read_text().splitlines()
        if "% " in line
    ]
    assert rows == [[phase_name(phase.title), f"{phase.share}%", phase.stop] for phase in PHASES]
    assert sum(phase.share for phase in PHASES if not phase.when) == 100


@pytest.mark.parametrize("phase", PHASES, ids=lambda phase: phase.id)
def test_the_runbook_has_each_phases_time_gates_decision_and_commit(phase):
    section = (
        (KIT / "RUNBOOK.md").read_text().partition(f"### {phase.title}\n")[2].partition("\n#")[0]
    )
    said = dict(re.findall(r"(?m)^- ([\w ]+): (.*)", section))
    assert re.findall(r"`([a-z-]+)`", said["Gates"]) == phase.gates
    assert (said.get("You decide", ""), said.get("Commit", "")) == (
        phase.stop,
        phase.commit,
    )
    box = f"{phase.share}%, " + ("" if phase.when else duration(4 * 36 * phase.share))
    assert said["Time"].startswith(box) == bool(phase.share)


def test_every_mode_and_command_is_listed(project):
    commands = (KIT / "COMMANDS.md").read_text()
    skills = [
        path.parent.name
        for path in KIT.glob("../skills/*/SKILL.md")
        if "disable-model-invocation" in path.read_text()
    ]
    assert set(re.findall(r"(?m)^\| `/(\w+)", commands)) == set(skills) == set(COMMANDS)
    assert set(re.findall(r"(?m)^\| `(\w+)`", commands)) == set(
        re.findall(r"(?m)^    (\w+)", project.kit("--help"))
    )
    assert all(f"- `{mode}`:" in (KIT / "RUNBOOK.md").read_text() for mode in MODES)


def test_the_manual_lists_every_gate():
    table = (ROOT / "docs/playbooks.md").read_text().partition("## Gates\n")[2]
    assert sorted(re.findall(r"(?m)^\| `([\w-]+)`", table)) == sorted(GATES)


def test_every_shipped_workflow_loads_and_has_a_gate():
    for path in KIT.glob("workflows/*.md"):
        workflow = load(TEMPLATE, path.stem, GATES)
        assert any(phase.gates for phase in workflow.phases), path.name
