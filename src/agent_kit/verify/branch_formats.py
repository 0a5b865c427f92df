"""A branch's receipt as text, JSON, Markdown for a pull request, and GitHub annotations."""

from __future__ import annotations

import posixpath
import re

from agent_kit.verify import receipt
from agent_kit.verify.branch import BranchReport, NewTests
from agent_kit.verify.finding import Finding
from agent_kit.wording import listed

MAX_MARKDOWN_LINES = 100  # a comment on a pull request has a limit


def lines(report: BranchReport) -> list[str]:
    """Return the receipt, less the findings that fail the check."""
    faults = report.unaccepted()
    rest = [item for item in report.receipt.findings if item not in (*faults, *report.accepted)]
    accepted = [f"Accepted ({reason}): {item.text}" for item, reason in report.accepted.items()]
    return [*accepted, *receipt.describe(rest, most=None), *_new_tests(report.new_tests)]


def _new_tests(tests: NewTests) -> list[str]:
    groups = {
        "New or edited tests that fail on the old code": tests.failing,
        "New or edited tests that pass on the old code too": tests.passing,
        "Could not tell how these fare on the old code": tests.unknown,
    }
    return [f"{heading}: {listed(ids, 10)}" for heading, ids in groups.items() if ids]


def as_json(report: BranchReport) -> dict[str, object]:
    findings = [
        {**finding._asdict(), "accepted": report.accepted.get(finding)}
        for finding in (*report.failures, *report.receipt.findings)
    ]
    return {
        "passed": report.receipt.passed,
        "failed": report.receipt.failed,
        "clean_checks": report.receipt.clean_checks,
        "findings": findings,
        "new_tests_on_old_code": vars(report.new_tests),
    }


def as_markdown(faults: list[str], notes: list[str], summary: str) -> str:
    parts = [f"### agent-starter: {'not passed' if faults else 'passed'}", _escaped(summary)]
    for heading, items in (("To put right", faults), ("To look at", notes)):
        bullets = [f"- {_escaped(item)}" for item in items[:MAX_MARKDOWN_LINES]]
        if len(items) > MAX_MARKDOWN_LINES:
            bullets.append(f"- ...and {len(items) - MAX_MARKDOWN_LINES:,} more")
        if bullets:
            parts += [f"**{heading}**", "\n".join(bullets)]
    return "\n\n".join(filter(None, parts))


def _escaped(text: str) -> str:
    """Keep a project's text from being read as markup, or as a mention. Quoted code stays code."""
    pieces = re.split(r"(`[^`]+`)", " ".join(text.split()))
    for index in range(0, len(pieces), 2):
        plain = re.sub(r"[\\`*_\[\]<>|~&#$]", r"\\\g<0>", pieces[index])
        pieces[index] = plain.replace("@", "@&#8203;")
    return "".join(pieces)


def as_annotations(report: BranchReport, prefix: str) -> list[str]:
    """Return GitHub's workflow commands. `prefix` leads from the repository to the project."""
    errors = [*report.failures, *report.unaccepted()]
    others = [finding for finding in report.receipt.findings if finding not in errors]
    return [
        *(_annotation("error", finding, prefix) for finding in errors),
        *(_annotation("warning", finding, prefix) for finding in others),
    ]


def _annotation(level: str, finding: Finding, prefix: str) -> str:
    def encoded(text: str, characters: str) -> str:
        return re.sub(f"[%\r\n{characters}]", lambda match: f"%{ord(match[0]):02X}", text)

    fields = ["title=agent-starter"]
    if finding.file:
        path = posixpath.normpath(posixpath.join(prefix, finding.file))
        fields.append(f"file={encoded(path, ':,')}")
    if finding.line:
        fields.append(f"line={finding.line}")
    return f"::{level} {','.join(fields)}::{encoded(finding.text, '')}"
