"""Rules on the commands that the shell reader found, so that a mention of one is not one."""

from __future__ import annotations

import os

from agent_kit.files import read_text
from agent_kit.project import Project
from agent_kit.rules.rule import Hit, Rule, rules_on
from agent_kit.shell import UNKNOWN, Unreadable, program_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agent_kit.rules.git_command import GitCommand
    from agent_kit.shell.state import Invocation, State

MAX_COMMAND = 10_000  # characters that a pattern is tried on
_SCRIPT_RUNNERS = "npm pnpm yarn bun make just task composer poe invoke mage turbo nx rake"


class _Command:
    """A call in the form that rules are matched on."""

    def __init__(self, invocation: Invocation, previous_git: GitCommand | None = None) -> None:
        self.invocation = invocation
        self.program = _plain_name(invocation.argv[0])
        self.words = invocation.argv[1:]
        self.git: GitCommand | None = None
        if self.program == "git":
            from agent_kit.rules import git_command

            self.git = git_command.GitCommand(invocation.argv, invocation.cwd, previous_git)
            self.words = self.git.words_to_match()
        self._line = ""

    def line(self) -> str:
        """Return the command joined so that spaces only ever separate words."""
        if not self._line:
            words = ["_".join(word.split()) or "_" for word in [self.program, *self.words]]
            self._line = " ".join(words)[:MAX_COMMAND]
        return self._line


def _plain_name(word: str) -> str:
    """Return a program's name without a version, as in prisma@latest."""
    name = program_name(word)
    return name.partition("@")[0] or name


def judge(rules: list[Rule], shell: State, project: Project) -> list[Hit]:
    """Return the rules that the commands of one call would break."""
    hits = []
    command_rules = rules_on(rules, "command")
    last_git = None
    for invocation in shell.invocations:
        command = _Command(invocation, last_git)
        if command.git and not invocation.is_guess:
            last_git = command.git
            hits += _judge_add_or_commit(rules, command.git, shell, project)
        if "--help" in command.words:
            continue
        new_branch = last_git.branch if last_git else ""
        for rule in command_rules:
            if _matches(rule, command, shell) and _applies_on_branch(rule, new_branch, project):
                hits.append(Hit(rule))
    return hits + _judge_scripts(command_rules, shell, project)


def _judge_scripts(rules: list[Rule], shell: State, project: Project) -> list[Hit]:
    """Look for operations inside the team's scripts. The other rules are for the agent alone."""
    callers = [invocation for invocation in shell.invocations if _may_run_script(invocation)]
    if not callers:
        return []
    from agent_kit.rules import scripts

    hits = []
    rules = [rule for rule in rules if "operation" in rule.fields and "commands" in rule.fields]
    for invocation in scripts.commands_inside(callers):
        command = _Command(invocation)
        for rule in rules:
            if _matches(rule, command, shell) and _applies_on_branch(rule, "", project):
                hits.append(Hit(rule))
    return hits


def _may_run_script(invocation: Invocation) -> bool:
    name = program_name(invocation.argv[0])
    return "." in name or name in _SCRIPT_RUNNERS.split()


def _matches(rule: Rule, command: _Command, shell: State) -> bool:
    fields = rule.fields
    if "commands" in fields and _fits_a_phrase(rule, command):
        return not rule.find(command.line(), "unless")
    if fields.get("programs"):
        if not rule.names_program(command.program):
            return False
    elif command.invocation.is_guess:
        return False
    if "effect" in fields and _has_effect(rule, command, shell):
        return not rule.find(command.line(), "unless")
    if "pattern" not in fields and ("commands" in fields or "effect" in fields):
        return False
    return rule.matches(command.line())


def _fits_a_phrase(rule: Rule, command: _Command) -> bool:
    phrases = rule.phrases_for(command.program, command.words)
    if not phrases:
        return False
    from agent_kit.rules.phrases import Words

    words = Words(command.words, command.invocation.variables)
    return any(words.fit(phrase) for phrase in phrases)


def _has_effect(rule: Rule, command: _Command, shell: State) -> bool:
    """Work out what the words alone do not show. The imports are late: few commands need them."""
    effect = rule.fields["effect"]
    if effect == "wipes-data":
        if command.program.startswith("python") and "-m" in command.words:
            return False
        from agent_kit.rules import statements

        return statements.wipes_data(command.invocation, command.program, shell)
    if not command.git:
        return False
    subcommand = command.git.subcommand
    if effect == "drops-commits":
        if subcommand.name != "reset" or not subcommand.has("--hard --keep --merge"):
            return False
        from agent_kit.rules.history import drops_commits

        return drops_commits(command.git)
    if subcommand.name != "push" or not subcommand.has("--force-with-lease"):
        return False
    from agent_kit.rules.history import may_overwrite_trunk

    return may_overwrite_trunk(command.git)


def _applies_on_branch(rule: Rule, new_branch: str, project: Project) -> bool:
    branches = rule.words("branches")
    if not branches:
        return True
    head = new_branch or read_text(os.path.join(project.git_dir, "HEAD")).strip()
    return head.removeprefix("ref: refs/heads/") in branches


def _judge_add_or_commit(
    rules: list[Rule], command: GitCommand, shell: State, project: Project
) -> list[Hit]:
    """Apply the rules on a commit's message, and on what git would stage or commit."""
    if command.subcommand.name not in ("add", "commit") or UNKNOWN in command.folder:
        return []
    from agent_kit.rules import staging

    hits = []
    message = "\n\n".join(command.subcommand.values("-m --message"))
    if message and UNKNOWN not in message[:80]:
        hits += [Hit(rule) for rule in rules_on(rules, "message") if rule.matches(message)]
    # What is added and committed in one command is not staged yet when this runs.
    will_commit = any(map(is_git_commit, shell.commands))
    return hits + staging.judge(rules, command.subcommand, command.folder, will_commit, project)


def is_git_commit(argv: list[str]) -> bool:
    return program_name(argv[0]) == "git" and "commit" in argv[1:6]


def texts_written(shell: State) -> Iterator[tuple[str, str]]:
    """Yield each file that the command writes in plain sight, by its last name, with the text."""
    for path, output in list(shell.written_texts.items()):
        try:
            if path in shell.writes:
                yield shell.final_path(path), output().replace(UNKNOWN, "${UNKNOWN}")
        except Unreadable:
            return  # too much to work out; the commit's diff is still judged
