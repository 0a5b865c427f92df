"""Strict mypy catches a misspelled verdict, kind, state key or gate."""

import re

from mypy import api

from support import ROOT

PRELUDE = """
from agent_kit.clients import Decision, Event
from agent_kit.conversation import Conversation
from agent_kit.config import DEFAULTS, Config
from agent_kit.guard.finding import Finding
from agent_kit.guard.paths import Guarded
from agent_kit.guard.refusals import REFUSALS
from agent_kit.journal.records import CONTENT, Record
from agent_kit.journal.state import WATCH
from agent_kit.project import Project
from agent_kit.rules.rule import Rule, rules_on
from agent_kit.testing.results import Result
from agent_kit.testing.state import history_file
from agent_kit.workflow import gates
from agent_kit.workflow.gates import Gate, changes, demo, setup
from agent_kit.workflow.state.run import Run

config: Config
conversation: Conversation
decision: Decision
event: Event
run: Run
finding: Finding
guarded: Guarded
project: Project
record: Record
rule: Rule
"""
# Each line is right with the first word in its braces, and wrong with the second.
LINES = [
    'finding.refuse("{deny|dney}", "")',
    'print(rule.action == "{deny|dney}")',
    'print(rule.fields["{reason|raeson}"])',
    'rule.words("{files|flies}")',
    'rules_on([rule], "{command|commands}")',
    'print(guarded.kind("a") == "{protected|protect}")',
    'print(guarded.scope["{locked|lock}"])',
    'print(config.test_scope == "{off|none}")',
    'print(config.rules["{packs|pack}"])',
    'print(DEFAULTS["{max_lanes|lanes}"])',
    'print(WATCH.load(project)["{changes|changed}"])',
    'WATCH.load(project)["changes"]["a"]["by"] = "{command|agent}"',
    'REFUSALS.load(project)["refusals"][0]["verdict"] = "{deny|dney}"',
    "record[CONTENT].{upper|bit_length}()",
    'decision.verdict = "{deny|dney}"',
    'decision.set_verdict("{deny|dney}", "")',
    'print(event.kind == "{stop|stopped}")',
    'conversation.update("{turn|trun}", None)',
    'print(conversation.load()["{gaps|gap}"])',
    'print(history_file("tests").load(project)["{known|knwon}"])',
    'Result("{passed|pass}")',
    "print(run.baselines.{last_good_commit|good})",
    'print(run.lanes.open["1"]["{root|roots}"])',
    'print(run.reviews.latest and run.reviews.latest["verdict"] == "{block|blocked}")',
    "Gate(lambda: gates.{setup|demo}.in_git)",
    "Gate(lambda: gates.{setup|set_up}.in_git)",
    "Gate(lambda: gates.changes.{in_paths|files_outside_paths})",
]


def test_each_mistake_is_caught_and_nothing_else(tmp_path, monkeypatch):
    right = [re.sub(r"\{(\w+)\|\w+\}", r"\1", line) for line in LINES]
    wrong = [re.sub(r"\{\w+\|(\w+)\}", r"\1", line) for line in LINES]
    source = PRELUDE.splitlines() + right + wrong
    (tmp_path / "sample.py").write_text("\n".join(source))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MYPYPATH", str(ROOT / "src"))
    output, _, _ = api.run(["--strict", "sample.py"])
    numbers = sorted(set(map(int, re.findall(r"(?m)^sample.py:(\d+): error", output))))
    assert [source[number - 1] for number in numbers] == wrong, output
