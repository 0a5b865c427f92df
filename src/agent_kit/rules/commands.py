"""Rules on the commands that the shell reader found, so that a mention of one is not one."""

from __future__ import annotations

import os

from agent_kit.files import read_text
from agent_kit.project import Project
from agent_kit.rules.rule import Hit, Rule, rules_on
from agent_kit.shell import UNKNOWN, Unreadable, program_name
from agent_kit.shell.options import Arguments
from agent_kit.shell.state import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agent_kit.shell.state import State

MAX_COMMAND = 10_000  # characters that a pattern is tried on
_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace"
_MESSAGE_OPTIONS = "-m --message -F --file -C -c --author --date --fixup --squash --trailer"
_NEW_BRANCH_OPTIONS = "-b -B -c -C --create --orphan"


class _GitCommand:
    def __init__(self, argv: list[str], cwd: str) -> None:
        self.git = Arguments(argv, _GIT_OPTIONS, ordered=True)
        self.subcommand = Arguments(self.git.operands or [""], _MESSAGE_OPTIONS, glued="-u -S")
        self.folder = absolute(cwd, os.path.join("", *self.git.values("-C")))

    def words_to_match(self) -> list[str]:
        """Return the subcommand and its arguments, without any message, and then its settings."""
        words = self.git.operands
        if self.subcommand.name in ("commit", "tag", "merge", "stash"):
            options = [option for option, _ in self.subcommand.options]
            words = [self.subcommand.name, *options, *self.subcommand.operands]
        return words + [f"--config={value}" for value in self.git.values("-c")]

    def branch_switched_to(self) -> str:
        """Return the branch that it checks out. Empty if it does not."""
        if self.subcommand.name not in ("switch", "checkout") or "--" in self.git.operands:
            return ""
        arguments = Arguments(self.git.operands, _NEW_BRANCH_OPTIONS)
        if arguments.has(_NEW_BRANCH_OPTIONS):
            return arguments.value(_NEW_BRANCH_OPTIONS)
        for operand in arguments.operands:
            if not os.path.exists(os.path.join(self.folder, operand)):
                return operand
        return ""


def judge(rules: list[Rule], shell: State, project: Project) -> list[Hit]:
    """Return the rules that the commands of one call would break."""
    hits = []
    command_rules = rules_on(rules, "command")
    new_branch = ""
    for argv, cwd in zip(shell.commands, shell.command_folders):
        program = program_name(argv[0])
        words = argv[1:]
        if program == "git":
            command = _GitCommand(argv, cwd)
            hits += _judge_add_or_commit(rules, command, shell, project)
            new_branch = command.branch_switched_to() or new_branch
            words = command.words_to_match()
        if "--help" in words:
            continue
        for rule in command_rules:
            if _matches(rule, program, words) and _applies_on_branch(rule, new_branch, project):
                hits.append(Hit(rule))
    return hits


def _matches(rule: Rule, program: str, words: list[str]) -> bool:
    programs = rule.words("programs")
    if programs and program not in programs:
        return False
    return rule.matches(_one_line([program, *words]))


def _one_line(argv: list[str]) -> str:
    """Join a command so that spaces only ever separate words."""
    words = ["_".join(word.split()) or "_" for word in argv]
    return " ".join(words)[:MAX_COMMAND]


def _applies_on_branch(rule: Rule, new_branch: str, project: Project) -> bool:
    branches = rule.words("branches")
    if not branches:
        return True
    head = new_branch or read_text(os.path.join(project.git_dir, "HEAD")).strip()
    return head.removeprefix("ref: refs/heads/") in branches


def _judge_add_or_commit(
    rules: list[Rule], command: _GitCommand, shell: State, project: Project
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
    will_commit = any(map(_is_git_commit, shell.commands))
    return hits + staging.judge(rules, command.subcommand, command.folder, will_commit, project)


def _is_git_commit(argv: list[str]) -> bool:
    return program_name(argv[0]) == "git" and "commit" in argv[1:6]


def texts_written(shell: State) -> Iterator[tuple[str, str]]:
    """Yield each file that the command writes in plain sight, with the text."""
    for path, output in list(shell.written_texts.items()):
        try:
            if path in shell.writes:
                yield path, output().replace(UNKNOWN, "${UNKNOWN}")
        except Unreadable:
            return  # too much to work out; the commit's diff is still judged
