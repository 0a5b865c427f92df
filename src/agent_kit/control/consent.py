"""Ask the person before a kit.py command runs what their settings want a question for.

The client sees only `kit.py test`, and not the command behind it.
"""

from __future__ import annotations

from agent_kit.clients import Event
from agent_kit.config import Config
from agent_kit.guard.finding import Finding
from agent_kit.project import Project
from agent_kit.shell import program_name
from agent_kit.testing import approved_hosts
from agent_kit.testing.door import (
    CANNOT_ASK,
    Door,
    describe_databases,
    describe_rule,
    how_to_approve_database,
    how_to_pass_rule,
)

_KIT_PROGRAMS = ("kit.py", "agent-starter", "agent_starter")
# The kit's commands that run the suites, and those that may also run a demo or a benchmark.
_RUN_TESTS = {"test", "doctor", "verify --tests"}
_RUN_GATES = {"check", "lane merge"}


class ProjectCommand:
    """A command of the project's that the kit may run, and its folder from the root."""

    def __init__(self, text: str, folder: str = ".") -> None:
        self.text = text
        self.folder = folder


class Question:
    """What the person has to agree to. With no sentences there is nothing to ask."""

    def __init__(self) -> None:
        self.sentences: list[str] = []
        self.hosts: list[str] = []  # a yes is remembered for these
        self.ways_on: list[str] = []  # for where no one can be asked

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    def add_databases(self, door: Door, folders: list[str]) -> None:
        if databases := door.unapproved_databases(*folders):
            self.hosts = [database.host for database in databases]
            self.sentences.append(
                f"{describe_databases(databases)}, and tests may change or empty it. "
                "After a yes, the kit runs them by itself and does not ask again for that host."
            )
            self.ways_on.append(how_to_approve_database(door.project))


def ask(event: Event, project: Project, config: Config, finding: Finding) -> None:
    """Make a question of the call, if it would run something that needs the person's yes."""
    door = Door(project, config, event)
    question = _question_for(door, _commands_behind(finding, project, config))
    if not question.sentences:
        return
    if not door.can_ask:
        finding.refuse("deny", " ".join([question.text, CANNOT_ASK, *question.ways_on]))
        return
    if finding.verdict == "ask":  # one yes answers both, so the person has to see both
        finding.reason += f" {question.text}"
    else:
        finding.refuse("ask", question.text)
    call_id = event.calls[0].id  # `kit.py explain` has none
    if question.hosts and call_id:
        approved_hosts.note_question(project, call_id, question.hosts)


def about_databases(project: Project) -> Question:
    """Return the question on the databases that are not approved yet."""
    door = Door(project, Config(project))
    folders = [command.folder for command in test_commands(project, door.config)]
    question = Question()
    question.add_databases(door, folders)
    return question


def test_commands(project: Project, config: Config) -> list[ProjectCommand]:
    from agent_kit.testing import suites

    return [ProjectCommand(suite.command, suite.folder) for suite in suites.find(project, config)]


def _question_for(door: Door, commands: list[ProjectCommand]) -> Question:
    question = Question()
    folders = []
    for command in commands:
        rule = door.rule_for(command.text, command.folder)
        if rule and rule.verdict == "deny":
            continue  # the door stays closed to it, whatever the answer
        folders.append(command.folder)
        if rule:
            question.sentences.append(f"{describe_rule(rule)} `{command.text}`, which this runs.")
            question.ways_on = [how_to_pass_rule(door.project)]
    if folders:
        question.add_databases(door, folders)
    return question


def _commands_behind(finding: Finding, project: Project, config: Config) -> list[ProjectCommand]:
    """Return what the kit may run, for the commands that a call gives it."""
    subcommands = kit_subcommands(finding)
    if subcommands & _RUN_GATES:
        commands = test_commands(project, config) + _workflow_commands(project)
        if any(words.startswith("check --c") for words in subcommands):
            commands.append(ProjectCommand("git commit"))
        return commands
    commands = []
    if subcommands & _RUN_TESTS:
        commands += test_commands(project, config)
    if "demo" in subcommands:
        from agent_kit.plan import Plan

        if demo := Plan(project).demo:
            commands.append(ProjectCommand(demo))
    return commands


def kit_subcommands(finding: Finding) -> set[str]:
    """Return each subcommand that a call gives the kit: alone, and with each word after it."""
    if not finding.shell:
        return set()
    subcommands = set()
    for invocation in finding.shell.invocations:
        program, *arguments = invocation.argv
        if program_name(program) in _KIT_PROGRAMS and arguments and "--help" not in arguments:
            name, *words = arguments
            subcommands.add(name)
            subcommands.update(f"{name} {word}" for word in words)
    return subcommands


def _workflow_commands(project: Project) -> list[ProjectCommand]:
    """Return the demo, the measurements and the benchmark, where the running workflow has them."""
    from agent_kit.plan import Plan
    from agent_kit.workflow.demo import measure
    from agent_kit.workflow.state import storage

    plan = Plan(project)
    texts = [plan.demo]
    for step in plan.steps:
        if step.measure and not step.cut and not measure.faults_in(step):
            texts.append(measure.Measure(step).command)
    if run := storage.load_running(project):
        texts += [words[0] for words in run.notes.of_kind("benchmark")]
    return [ProjectCommand(text) for text in texts if text]
