"""Run the control on a suite as it stands, to say what the kit could prove there."""

from __future__ import annotations

from agent_kit.testing.control import Trial
from agent_kit.testing.project_tests import ProjectTests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.testing.suite import SuiteRun
    from agent_kit.testing.suites import ProjectSuite

    Level = Literal["by-test", "by-exit-status", "real-tree-only"]


class Reach:
    def __init__(self, level: Level, description: str) -> None:
        self.level = level
        self.description = description


def what_can_be_proved(tests: ProjectTests, suite: ProjectSuite, run: SuiteRun) -> Reach:
    now = tests.snapshot()
    doubt = "there is no git repository"
    if now.tree:
        bench = tests.bench(now)
        try:
            doubt = Trial(bench, suite, run.results, now.tree).control_everything()
        finally:
            bench.close()
    if doubt:
        return Reach(
            "real-tree-only",
            f"A scratch copy cannot stand in for this folder: {doubt}. Where that matters, a fix "
            "is proved only if the kit sees its test fail before the fix is made.",
        )
    if run.is_anonymous():
        return Reach(
            "by-exit-status",
            "The control passes, but no single test is named. The kit can prove a fix or a "
            "refactoring by exit status only; /feature, a build day and locked tests need names.",
        )
    return Reach("by-test", "The control passes, so the kit can prove work here test by test.")
