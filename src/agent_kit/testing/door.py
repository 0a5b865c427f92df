"""The one way in for running project code: tests, formatters, demos and benchmarks.

Whoever is about to run a command of the project's asks `Door.admit` first.
"""

from __future__ import annotations

from agent_kit.errors import KitError
from agent_kit.project import POLICY, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.clients import Event
    from agent_kit.config import Config


class Closed(KitError):
    """The kit may not run a command. The text gives the cause and the way on."""

    def __init__(self, text: str, agent_can_run: bool, tell_person: bool = False) -> None:
        super().__init__(text)
        self.agent_can_run = agent_can_run  # whether `kit.py test` would be let through
        self.tell_person = tell_person  # False for what the person chose and expects


class Door:
    """Decides whether the kit may run a command.

    With an event the run is automatic, from a hook. With none it is a kit.py command.
    """

    def __init__(self, project: Project, config: Config, event: Event | None = None) -> None:
        self.project = project
        self.config = config
        self.event = event

    def admit(self, command: str, folder: str = ".") -> None:
        """Raise Closed unless tests, a demo or a benchmark may run in a folder of the project."""
        if self.event and self.config.test_scope == "off":
            raise Closed(
                f'"test_scope" is "off" in {POLICY}, so no tests run by themselves. '
                f"To run them: {self.project.command('test')}",
                agent_can_run=True,
            )
        self.admit_tool(command, folder)

    def admit_tool(self, command: str, folder: str = ".") -> None:
        """Raise Closed unless a formatter or a linter may run. `test_scope` does not stop these."""
        if self.event and not self.project.may_run_code():
            raise Closed(
                f"The plugin runs no code by itself in a repository with no {POLICY}. "
                f"To run the tests: {self.project.command('test')}",
                agent_can_run=True,
            )
