"""Which files a command names for printing, going by its words alone."""

from __future__ import annotations

import os
import re

from agent_kit.project import absolute
from agent_kit.shell import UNKNOWN, has_unknown, program_name
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State

MAX_CODE = 10_000  # characters of an inline script that are searched
# Programs that print a file or pass it on.
PRINTERS = (
    *("cat", "tac", "nl", "head", "tail", "less", "more", "bat", "batcat", "strings", "od", "xxd"),
    *("hexdump", "base64", "cut", "sort", "uniq", "diff", "sdiff", "comm", "paste", "column"),
    *("rev", "fold", "fmt", "pr", "expand", "iconv"),
)
# Programs whose first operand is a pattern, with their options that take a value...
_SEARCH_OPTIONS = {
    "grep": "-e -f -A -B -C -m --exclude --exclude-dir --include",
    "rg": "-e -f -A -B -C -m -g --glob -t --type -T",
    "sed": "-e -f",
    "awk": "-f -F -v",
}
# ...and those with which they print no content.
_QUIET_OPTIONS = {"grep": "-q -l -L -c", "rg": "-q -l -c --files", "sed": "-i", "awk": ""}
_SAME_OPTIONS_AS = {
    **dict.fromkeys(("egrep", "fgrep", "ggrep"), "grep"),
    **dict.fromkeys(("jq", "yq"), "awk"),
    "ag": "rg",
}
_OPENED_FILE = r"""(?:open|readFile|readFileSync|File\.read|Path(?=[^)]*\)\.read))\(["']([^"']+)"""


def files_shown(shell: State) -> list[str]:
    """List the files whose content the command may print or copy."""
    paths = list(shell.input_files)
    for argv, cwd in zip(shell.commands, shell.command_folders):
        for name in _operands_shown(argv):
            paths.append(os.path.normpath(absolute(cwd, name)))
    return [path for path in paths if UNKNOWN not in path]


def files_passed_on(shell: State) -> list[str]:
    """List the files that the command loads into variables or renames, and may go on to print."""
    paths = []
    for argv, cwd in zip(shell.commands, shell.command_folders):
        if argv[0] in ("source", ".") and len(argv) > 1:
            paths.append(os.path.normpath(absolute(cwd, argv[1])))
        elif _program(argv) == "mv":
            sources = Arguments(argv).operands[:-1]
            paths += [os.path.normpath(absolute(cwd, name)) for name in sources]
    return paths


def may_show_unnamed_files(shell: State) -> bool:
    """Tell whether it searches a folder, or prints files that find or xargs would pick."""
    for argv in shell.commands:
        program = _program(argv)
        if program == "rg" or (program == "git" and "grep" in argv[1:4]):
            return True
        if program == "grep" and Arguments(argv).has("-r -R --recursive --dereference-recursive"):
            return True
        if has_unknown(argv) and has_unknown(_operands_shown(argv)):
            return True
    return False


def _program(argv: list[str]) -> str:
    program = program_name(argv[0])
    return _SAME_OPTIONS_AS.get(program, program)


def _operands_shown(argv: list[str]) -> list[str]:
    program = _program(argv)
    if program in _SEARCH_OPTIONS:
        return _files_searched(program, argv)
    if program == "scp":
        return Arguments(argv, "-i").operands[:-1]
    if program == "cp":
        return Arguments(argv).operands[:-1]
    if program == "git":
        return [operand.rpartition(":")[2] for operand in files_shown_by_git(argv)]
    if program.startswith(("python", "node", "ruby")):
        return files_opened_inline(Arguments(argv))
    if program in PRINTERS:
        return Arguments(argv).operands
    return []


def _files_searched(program: str, argv: list[str]) -> list[str]:
    arguments = Arguments(argv, _SEARCH_OPTIONS[program])
    if arguments.has(_QUIET_OPTIONS[program]):
        return []
    if arguments.has("-e -f"):  # which give the pattern
        return arguments.operands
    return arguments.operands[1:]


def files_shown_by_git(argv: list[str]) -> list[str]:
    """List the operands of a git command that prints files. Some are like HEAD:.env."""
    arguments = Arguments(argv, "-C")
    subcommands = ["show", "diff", "blame", "cat-file"]
    if arguments.has("-p --patch"):
        subcommands.append("log")
    if not any(map(arguments.has_subcommand, subcommands)):
        return []
    if arguments.has("--stat --name-only --name-status --quiet"):
        return []
    return [name for name in arguments.operands[1:] if not name.startswith((":!", ":^", ":("))]


def files_opened_inline(arguments: Arguments) -> list[str]:
    if not arguments.has("-c -e -p"):
        return []
    return re.findall(_OPENED_FILE, " ".join(arguments.operands)[:MAX_CODE])
