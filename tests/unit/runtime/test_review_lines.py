"""Reading a reviewer's report, in the forms that reviewers write."""

import random
import re

import pytest

from agent_kit import review_lines
from agent_kit.critique import findings


@pytest.mark.parametrize(
    "line",
    [
        "SUGGESTION: a.py:1 name it",
        "**SUGGESTION** a.py:1 name it",
        "- **Suggestion:** a.py:1 name it",
        "2. [suggestion] a.py:1 name it",
        "### Suggestion 1\n\na.py:1 name it",
        "SUGGESTION - a.py:1\n  name it",
    ],
)
def test_a_finding_is_read_however_it_is_marked_up(line):
    assert review_lines.findings(f"{line}\nVERDICT: pass", "suggestion") == ["a.py:1 name it"]


@pytest.mark.parametrize("line", ["Blocker checks are fine.", "BLOCKER: none", "No blocker: good"])
def test_a_sentence_about_blockers_is_not_one(line):
    assert review_lines.findings(line, "blocker") == []


def test_no_word_of_a_report_is_dropped_in_silence():
    forms = [
        "BLOCKER: {}",
        "**SUGGESTION** {}",
        "{}",
        "",
        "CONCERN: L=9 I=2 answered=0% {}",
        "- {}",
    ]
    chance = random.Random(19)
    for _ in range(200):
        lines = [chance.choice(forms).format(f"word{number}x") for number in range(8)]
        reports = {"tests": "\n".join([*lines, "VERDICT: pass"])}
        shown = "\n".join(findings.merge(reports) + findings.left_over(reports))
        assert set(re.findall(r"word\d+x", shown)) == set(re.findall(r"word\d+x", reports["tests"]))
