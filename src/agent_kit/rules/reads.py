"""Work out which files a command would print."""

from __future__ import annotations

import os
import re

from agent_kit.shell import UNKNOWN, program_name
from agent_kit.shell.options import Arguments
from agent_kit.shell.state import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.state import State

MAX_COMMAND = 10_000  # characters that a pattern is tried on
# Programs that print a file or pass it on.
_PRINTERS = (
    "cat tac nl head tail less more bat strings od xxd hexdump base64 cut sort uniq diff paste"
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
_SAME_OPTIONS_AS = {"egrep": "grep", "fgrep": "grep", "jq": "awk", "yq": "awk"}
_OPENED_FILE = r"""(?:open|readFile|readFileSync|File\.read|Path(?=[^)]*\)\.read))\(["']([^"']+)"""


def files_shown(shell: State) -> list[str]:
    """List the files whose content the command would print or copy."""
    paths = list(shell.input_files)
    for argv, cwd in zip(shell.commands, shell.command_folders):
        for name in _operands_shown(argv):
            paths.append(os.path.normpath(absolute(cwd, name)))
    return [path for path in paths if UNKNOWN not in path]


def _operands_shown(argv: list[str]) -> list[str]:
    program = program_name(argv[0])
    program = _SAME_OPTIONS_AS.get(program, program)
    if program in _SEARCH_OPTIONS:
        return _files_searched(program, argv)
    if program == "scp":
        return Arguments(argv, "-i").operands[:-1]
    if program == "cp":
        return Arguments(argv).operands[:-1]
    if program == "git":
        return _files_shown_by_git(Arguments(argv))
    if program.startswith(("python", "node", "ruby")):
        return _files_opened_inline(Arguments(argv))
    if program in _PRINTERS.split():
        return Arguments(argv).operands
    return []


def _files_searched(program: str, argv: list[str]) -> list[str]:
    arguments = Arguments(argv, _SEARCH_OPTIONS[program])
    if arguments.has(_QUIET_OPTIONS[program]):
        return []
    if arguments.has("-e -f"):  # which give the pattern
        return arguments.operands
    return arguments.operands[1:]


def _files_shown_by_git(arguments: Arguments) -> list[str]:
    if not arguments.operands or arguments.operands[0] not in ("show", "diff", "blame"):
        return []
    if arguments.has("--stat --name-only --name-status --quiet"):
        return []
    names = []
    for operand in arguments.operands[1:]:
        is_exclusion = operand.startswith((":!", ":^", ":("))
        if not is_exclusion:
            names.append(operand.rpartition(":")[2])  # as in HEAD:.env
    return names


def _files_opened_inline(arguments: Arguments) -> list[str]:
    if not arguments.has("-c -e -p"):
        return []
    return re.findall(_OPENED_FILE, " ".join(arguments.operands)[:MAX_COMMAND])
