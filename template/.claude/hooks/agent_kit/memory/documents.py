# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
from __future__ import annotations

from agent_kit.plan import Plan
from agent_kit.project import Project


def open_step(project: Project) -> list[str]:
    step = Plan(project).open_step()
    return [str(step), *step.details] if step else []
