"""The expected answers on a card: all of them at first, and later what was and what is now."""

from __future__ import annotations

import ast
import re

from agent_kit.files import read_text
from agent_kit.journal import trees
from agent_kit.step import is_planned_as
from agent_kit.workflow import differences, plain_words
from agent_kit.workflow.answers import approved_tests, reading
from agent_kit.workflow.answers.check import Check
from agent_kit.workflow.position import Position


def lines(position: Position, files: list[str]) -> list[str]:
    """Return the answers in the files that wait for approval, under the steps that they prove."""
    approved = approved_tests.sources(position)
    card = []
    by_heading: dict[str, list[str]] = {}
    for file in files:
        source = read_text(position.project.path(file))
        if file in approved:
            if changes := _changes(file, approved[file], source):
                heading = f"{_heading(position, file, '')} (changed since you approved it)"
                by_heading.setdefault(heading, []).extend(changes)
            continue
        if f"{file} " in position.run.approvals.approved.get("tests", ""):
            card.append(f"What you approved in {file} is not on record, so here is all of it.")
        for check in _new_checks(position, file, source):
            name = plain_words.check_name(check.name)
            if _statuses(position, file, check) == {"passed"}:
                name += " (passes already)"
            heading = _heading(position, file, check.name)
            by_heading.setdefault(heading, []).extend(_block(name, check.lines))
    for heading, blocks in by_heading.items():
        card += [f"{heading}:", *blocks]
    return card


def _new_checks(position: Position, file: str, source: str) -> list[Check]:
    """Return a file's checks, less those that the project already had and passes."""
    project = position.project
    start = position.run.baselines.start_tree
    earlier = {}
    if start and trees.has_file(project, start, file):
        old_source = trees.read_blob(project, f"{start}:./{file}")
        earlier = _by_name(reading.read(file, old_source))
    return [
        check
        for check in reading.read(file, source)
        if earlier.get(check.name) != check.lines or "failed" in _statuses(position, file, check)
    ]


def _statuses(position: Position, file: str, check: Check) -> set[str]:
    """Return how a check's cases stood when they last ran."""
    return {
        status
        for test, (status, test_file) in position.run.acceptance.latest.items()
        if is_planned_as(f"{file}::{check.name}", test, test_file)
    }


def _heading(position: Position, file: str, name: str) -> str:
    steps = [step for step in position.steps if step.has_file(file)]
    exact = [step for step in steps if step.has_test(f"{file}::{name}", file)]
    return "; ".join(map(str, exact or steps)) or "Other checks"


def _block(name: str, answers: list[str]) -> list[str]:
    return [f"  {name}", *(f"    {line}" for line in answers)]


def _by_name(checks: list[Check]) -> dict[str, list[str]]:
    answers: dict[str, list[str]] = {}
    for check in checks:
        answers.setdefault(check.name, []).extend(check.lines)
    return answers


def _changes(file: str, old_source: str, source: str) -> list[str]:
    old = _by_name(reading.read(file, old_source))
    new = _by_name(reading.read(file, source))
    card = []
    for name in {**new, **old}:
        title = plain_words.check_name(name)
        if name not in old:
            card += _block(f"{title} (new)", new[name])
        elif name not in new:
            card += _block(f"{title} (removed)", differences.was_and_now(old[name], []))
        elif old[name] != new[name]:
            card += _block(title, differences.was_and_now(old[name], new[name], keep_same=True))
    # A change to a helper or a fixture can weaken a check whose own lines are as they were.
    rest = differences.was_and_now(_code_lines(old_source), _code_lines(source))
    if card:
        rest = differences.was_and_now(_support(file, old_source), _support(file, source))
    if rest:
        card += _block("Other changes, as written", rest)
    return card


def _code_lines(source: str) -> list[str]:
    return [line.strip() for line in source.splitlines() if line.strip()]


def _support(file: str, source: str) -> list[str]:
    """Return the lines of a file that are outside its tests."""
    if file.endswith(".py"):
        try:
            return _python_support(source)
        except (SyntaxError, ValueError):
            return _code_lines(source)
    outside = re.sub(r"(?ms)^( *)(?:test|it)\b(?:[^\n]*\);? *$|.*?^\1\}[^\n]*\);? *$)", "", source)
    return _code_lines(outside)


def _python_support(source: str) -> list[str]:
    rows = source.split("\n")
    for node in ast.walk(ast.parse(source.removeprefix("\ufeff"))):
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            continue
        if node.name.startswith("test"):
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            for number in range(first - 1, node.end_lineno or first):
                rows[number] = ""
    return _code_lines("\n".join(rows))
