"""The one way in for running project code: tests, formatters, demos and benchmarks.

Whoever is about to run a command of the project's asks `Door.admit` first. The door obeys
`test_scope`, the plugin's rule for fresh clones, and the person's settings in their client, which
binds only the agent's own calls. A question is put by `control.consent`, before a kit.py command.
"""

from __future__ import annotations

import os
from functools import cached_property

from agent_kit.clients import CommandRule, Event, SafetySettings, registry
from agent_kit.errors import KitError
from agent_kit.project import POLICY, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.config import Config
    from agent_kit.testing.databases import Database

CANNOT_ASK = "No one can be asked in this session."


class Closed(KitError):
    """The kit may not run a command. The text gives the cause and the way on."""

    def __init__(self, text: str, agent_can_run: bool, tell_person: bool = False) -> None:
        super().__init__(text)
        self.agent_can_run = agent_can_run  # whether `kit.py test` would be let through
        self.tell_person = tell_person  # False for what the person chose and expects


class Door:
    """Decides whether the kit may run a command.

    With an event the run is automatic, from a hook. With none it is a kit.py command: that runs
    inside the client's sandbox, and after any question to the person.
    """

    def __init__(self, project: Project, config: Config, event: Event | None = None) -> None:
        self.project = project
        self.config = config
        self.event = event
        self.client = registry.in_use(event)
        self.can_ask = self.client.can_ask and event is not None and event.can_ask

    @cached_property
    def safety(self) -> SafetySettings:
        return self.client.safety_settings(self.project)

    def admit(self, command: str, folder: str = ".") -> None:
        """Raise Closed unless tests, a demo or a benchmark may run in a folder of the project."""
        if not self.event:
            self._obey_denial(self.rule_for(command, folder), command)
            return
        turned_off = self._why_not_trusted()
        if self.config.test_scope == "off":
            turned_off = f'"test_scope" is "off" in {POLICY}, so no tests run by themselves.'
        try:
            self.admit_unattended(command, folder)
        except Closed as closed:
            if turned_off:  # the person expects no run, and need not hear why there is none
                raise Closed(f"{turned_off} {closed}", closed.agent_can_run) from None
            raise
        if cause := turned_off or self._why_not_from_a_hook():
            way_on = f"To run the tests: {self.project.command('test')}"
            raise Closed(f"{cause} {way_on}", agent_can_run=True)

    def admit_unattended(self, command: str, folder: str = ".") -> None:
        """Raise Closed if a command is denied, or if it needs a yes from the person."""
        rule = self.rule_for(command, folder)
        self._obey_denial(rule, command)
        if rule:
            cause = f"{describe_rule(rule)} `{command}`, so the kit does not run it unasked."
            raise self._needs_a_yes(cause, how_to_pass_rule(self.project))
        if databases := self.unapproved_databases(folder):
            cause = f"{describe_databases(databases)}, so the first run needs the person's yes."
            raise self._needs_a_yes(cause, how_to_approve_database(self.project))

    def admit_tool(self, command: str, folder: str = ".", way_on: str = "") -> None:
        """Raise Closed unless a formatter or a linter may run.

        `test_scope` and databases do not stop these. An ask rule always does: no one is asked.
        `way_on` is for when only a hook may not run it.
        """
        program = command.partition(" ")[0]
        rule = self.rule_for(command, folder)
        self._obey_denial(rule, program)
        by_hand = f"Run `{program}` yourself."
        if rule:
            cause = f"{describe_rule(rule)} `{program}`, so the kit does not run it."
            raise Closed(f"{cause} {by_hand}", agent_can_run=True)
        if self.event and (cause := self._why_not_trusted() or self._why_not_from_a_hook()):
            raise Closed(f"{cause} {way_on or by_hand}", agent_can_run=True)

    def rule_for(self, command: str, folder: str = ".") -> CommandRule | None:
        """Return the person's strictest rule on anything that the command would run."""
        if not self.safety.rules:
            return None
        from agent_kit.testing import command_rules  # late, since it loads the shell's reader

        cwd = os.path.normpath(self.project.path(folder))
        return command_rules.strictest_match(self.safety.rules, command, cwd)

    def unapproved_databases(self, *folders: str) -> list[Database]:
        """Return the databases on other hosts that a run in these folders might reach."""
        from agent_kit.testing import approved_hosts, databases

        roots = (self.project.root, self.project.home)  # a worktree may borrow the main .env
        paths = [os.path.join(root, folder) for root in roots for folder in (".", *folders)]
        remote = databases.on_other_hosts(list(dict.fromkeys(paths)))
        if not remote:
            return []
        approved = approved_hosts.load(self.project)
        return [database for database in remote if database.host not in approved]

    def _obey_denial(self, rule: CommandRule | None, command: str) -> None:
        if rule and rule.verdict == "deny":
            raise Closed(
                f"{describe_rule(rule)} `{command}`, so the kit never runs it. Do not run it "
                "another way: the person can run it themselves, or change that rule.",
                agent_can_run=False,
                tell_person=True,
            )

    def _needs_a_yes(self, cause: str, way_on_at_terminal: str) -> Closed:
        if self.can_ask:
            way_on = f"Run this, which asks them: {self.project.command('test')}"
            return Closed(f"{cause} {way_on}", agent_can_run=True)
        text = f"{cause} {CANNOT_ASK} {way_on_at_terminal}"
        return Closed(text, agent_can_run=False, tell_person=True)

    def _why_not_trusted(self) -> str:
        if self.project.may_run_code():
            return ""
        return f"The plugin runs no code by itself in a repository with no {POLICY}."

    def _why_not_from_a_hook(self) -> str:
        if source := self.safety.sandbox_source:
            return f"The sandbox is on in {source}, and a hook would run code outside it."
        return ""


def describe_rule(rule: CommandRule) -> str:
    """Return the start of a sentence, for a command to follow."""
    return f"The {rule.verdict} rule {rule.as_written} in {rule.source} covers"


def describe_databases(databases: list[Database]) -> str:
    return f"A database is on another host, {', '.join(map(str, databases))}"


def how_to_pass_rule(project: Project) -> str:
    command = project.command("test")
    return f"The person can change that rule, or run `{command}` or `check` at a terminal."


def how_to_approve_database(project: Project) -> str:
    return f"The person can agree at a terminal, with `{project.command('approve database')}`."
