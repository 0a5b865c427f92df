"""Rules on the commands that the shell reader found, so that a mention of one is not one."""

from __future__ import annotations

import os
import re

from agent_kit.files import read_text
from agent_kit.project import Project
from agent_kit.rules.book import Hit, Rule, each
from agent_kit.shell import UNKNOWN, Unreadable, program_name
from agent_kit.shell.options import Arguments
from agent_kit.shell.state import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from agent_kit.shell.state import State

_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace"
_MESSAGE_OPTIONS = "-m --message -F --file -C -c --author --date --fixup --squash --trailer"
# Programs that print a file or pass it on.
_SHOWS = "cat tac nl head tail less more bat strings od xxd hexdump base64 cut sort uniq diff paste"
# Those whose first operand is a pattern: the options that take a value, and that print no content.
_GREP = ("-e -f -A -B -C -m --exclude --exclude-dir --include", "-q -l -L -c")
_SEARCHES = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP),
    "rg": ("-e -f -A -B -C -m -g --glob -t --type -T", "-q -l -c --files"),
    "sed": ("-e -f", "-i"),
    **dict.fromkeys(("awk", "jq", "yq"), ("-f -F -v", "")),
}
_OPENED = r"""(?:open|readFile|readFileSync|File\.read|Path(?=[^)]*\)\.read))\(["']([^"']+)"""


def judge(rules: list[Rule], shell: State, project: Project) -> list[Hit]:
    hits, branch = [], ""
    for argv, cwd in zip(shell.commands, shell.folders_of):
        name = program_name(argv[0])
        words = argv[1:]
        if name == "git":
            given = Arguments(argv, _GIT_OPTIONS, ordered=True)
            verb = Arguments(given.operands or [""], _MESSAGE_OPTIONS, glued="-u -S")
            folder = absolute(cwd, os.path.join("", *given.values("-C")))
            hits += _recorded(rules, verb, folder, shell, project)
            branch = _switched_to(given.operands, folder) or branch
            words = given.operands
            if verb.name in ("commit", "tag", "merge", "stash"):  # without their messages
                words = [verb.name, *(option for option, _ in verb.options), *verb.operands]
            words = words + [f"--config={value}" for value in given.values("-c")]
        for rule in each(rules, "command"):
            is_run = name in (rule.words("programs") or [name]) and "--help" not in words
            if (
                is_run
                and rule.matches(_spelled([name, *words]))
                and _on_branch(rule, branch, project)
            ):
                hits.append(Hit(rule))
    return hits


def _recorded(
    rules: list[Rule], verb: Arguments, folder: str, shell: State, project: Project
) -> list[Hit]:
    """Rules on a commit's message, and on what git would stage or commit."""
    if verb.name not in ("add", "commit") or UNKNOWN in folder:
        return []
    from agent_kit.rules import change

    message = "\n\n".join(verb.values("-m --message"))
    is_known = message and UNKNOWN not in message[:80]
    hits = [Hit(rule) for rule in each(rules, "message") if is_known and rule.matches(message)]
    # What is added and committed in one command is not staged yet when this runs.
    commits = any(
        "commit" in argv[1:6] for argv in shell.commands if program_name(argv[0]) == "git"
    )
    return hits + change.of_git_call(rules, verb, folder, commits, project)


def _spelled(argv: list[str]) -> str:
    """One line in which spaces only ever separate words."""
    return " ".join("_".join(word.split()) or "_" for word in argv)[:10_000]


def _switched_to(words: list[str], folder: str) -> str:
    if words[:1] not in (["switch"], ["checkout"]) or "--" in words:
        return ""
    given = Arguments(words, "-b -B -c -C --create --orphan")
    named = [word for word in given.operands if not os.path.exists(os.path.join(folder, word))]
    return given.value("-b -B -c -C --create --orphan", "".join(named[:1]))


def _on_branch(rule: Rule, switched_to: str, project: Project) -> bool:
    if not rule.words("branches"):
        return True
    head = switched_to or read_text(os.path.join(project.git_dir, "HEAD")).strip()
    return head.removeprefix("ref: refs/heads/") in rule.words("branches")


def texts_written(shell: State) -> Iterator[tuple[str, str]]:
    """Each file that the command writes in plain sight, and the text."""
    for path, output in list(shell.texts.items()):
        try:
            if path in shell.writes:
                yield path, output().replace(UNKNOWN, "${UNKNOWN}")
        except Unreadable:
            return  # too much to work out; the commit's diff is still judged


def files_shown(shell: State) -> list[str]:
    """The files whose content the command would print or copy."""
    paths = list(shell.inputs)
    for argv, cwd in zip(shell.commands, shell.folders_of):
        names = _operands_shown(program_name(argv[0]), argv)
        paths += [os.path.normpath(absolute(cwd, name)) for name in names]
    return [path for path in paths if UNKNOWN not in path]


def _operands_shown(name: str, argv: list[str]) -> list[str]:
    if name in _SEARCHES:
        valued, quiet = _SEARCHES[name]
        given = Arguments(argv, valued)
        return [] if given.has(quiet) else given.operands[0 if given.has("-e -f") else 1 :]
    given = Arguments(argv, "-i" if name == "scp" else "")
    if name in ("cp", "scp"):
        return given.operands[:-1]
    if name == "git" and given.operands[:1] in (["show"], ["diff"], ["blame"]):
        files = [
            word.split(":")[-1] for word in given.operands[1:] if word[:2] not in (":!", ":^", ":(")
        ]
        return [] if given.has("--stat --name-only --name-status --quiet") else files
    if name.startswith(("python", "node", "ruby")) and given.has("-c -e -p"):
        return re.findall(_OPENED, " ".join(given.operands)[:10_000])
    return given.operands if name in _SHOWS.split() else []
