"""Copies of the project in which old code, old tests or a bare commit can be run."""

from agent_kit.testing.scratch.copy import ScratchCopy
from agent_kit.testing.scratch.environment import project_suite, suite_in

__all__ = ["ScratchCopy", "project_suite", "suite_in"]
