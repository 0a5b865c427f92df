"""The command that runs the project's tests."""

from __future__ import annotations

import argparse
import json

from agent_kit.config import Config
from agent_kit.guard import locks
from agent_kit.project import Project


def test(project: Project, arguments: argparse.Namespace) -> bool:
    """run the whole suite with no time limit, and record the result"""
    from agent_kit.testing import feedback

    locked_files, _ = locks.read(project)
    report = feedback.on_request(project, Config(project), sorted(locked_files))
    if arguments.json:
        fields = {"outcome": report.outcome, "by_id": report.by_id, "summary": report.summary}
        print(json.dumps(fields, indent=2))
    else:
        print("\n".join([*report.details, report.summary]))
    return report.outcome == "passed"
