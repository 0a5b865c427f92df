# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Rules on the commands that the shell reader found, so that a mention of one is not one."""

from __future__ import annotations

import os

from agent_kit import store
from agent_kit.project import Project
from agent_kit.rules.book import Hit, Rule, each
from agent_kit.shell import UNKNOWN
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State

_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace"
_MESSAGE_OPTIONS = "-m --message -F --file -C -c --author --date"
# Programs that print a file or pass it on. In the second list the first operand is a pattern.
_SHOWS = (
    "cat tac nl head tail less more bat strings od xxd hexdump base64 cut sort uniq diff paste "
    "cp scp"
)
_SEARCHES = "grep egrep fgrep rg sed awk jq yq"


def judge(rules: list[Rule], shell: State, project: Project) -> list[Hit]:
    hits = []
    for argv, cwd in zip(shell.commands, shell.folders_of):
        name = os.path.basename(argv[0]).removesuffix(".exe")
        own = [
            rule for rule in each(rules, "command") if name in (rule.words("programs") or [name])
        ]
        if name != "git":
            hits += [Hit(rule) for rule in own if rule.matches(_spelled([name, *argv[1:]]))]
            continue
        given = Arguments(argv, _GIT_OPTIONS, ordered=True)
        words, folder = given.operands, os.path.join(cwd, *given.values("-C"))
        settings = [f"--config={value}" for value in given.values("-c")]
        line = _spelled(["git", *_without_messages(words), *settings])
        hits += [
            Hit(rule) for rule in own if rule.matches(line) and _on_branch(rule, shell, project)
        ]
        if words[:1] in (["add"], ["commit"]) and UNKNOWN not in folder:
            from agent_kit.rules import change

            verb = Arguments(words, _MESSAGE_OPTIONS)
            if message := "\n\n".join(verb.values("-m --message")):
                broken = (
                    r
                    for r in each(rules, "message")
                    if UNKNOWN not in message[:80] and r.matches(message)
                )
                hits += map(Hit, broken)
            hits += change.of_git_call(rules, verb, folder, shell)
    return hits


def _spelled(argv: list[str]) -> str:
    """One line in which spaces only ever separate words."""
    return " ".join("_".join(word.split()) or "_" for word in argv)[:10_000]


def _without_messages(words: list[str]) -> list[str]:
    if words[:1] not in (["commit"], ["tag"], ["merge"], ["stash"]):
        return words
    given = Arguments(words, _MESSAGE_OPTIONS)
    return [words[0], *(option for option, _ in given.options), *given.operands]


def _on_branch(rule: Rule, shell: State, project: Project) -> bool:
    if not rule.words("branches"):
        return True
    if any(argv[:2] in (["git", "switch"], ["git", "checkout"]) for argv in shell.commands):
        return False  # by then it is on another
    head = store.read_text(os.path.join(project.git_dir, "HEAD")).strip()
    return head.removeprefix("ref: refs/heads/") in rule.words("branches")


def files_shown(shell: State) -> list[str]:
    """The files whose content the command would print or copy."""
    paths = list(shell.inputs)
    for argv, cwd in zip(shell.commands, shell.folders_of):
        name = os.path.basename(argv[0])
        given = Arguments(
            argv, "-e -n -A -B -C -m -F --exclude --include" if name in _SEARCHES.split() else ""
        )
        operands = given.operands
        if name in _SEARCHES.split():
            quiet = given.has("-q -l -c" if "grep" in name or name == "rg" else "-i")
            operands = [] if quiet else operands if given.has("-e") else operands[1:]
        elif name in ("cp", "scp"):
            operands = operands[:-1]
        elif name.startswith(("python", "node", "ruby", "perl")) and given.has("-c -e -p"):
            operands = [
                part for word in operands for part in word.replace('"', "'").split("'")[1::2]
            ]
        elif name not in _SHOWS.split():
            continue
        paths += [
            os.path.normpath(os.path.join(cwd, word)) for word in operands if "\0" not in word
        ]
    return paths
