"""Inline Node: find the calls that write, and work out their paths as Python expressions."""

from __future__ import annotations

import ast
import re

from agent_kit.shell import MAX_SCRIPT, UNKNOWN
from agent_kit.shell.python import Script, parse
from agent_kit.shell.wrappers import written_here

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import State

_CALLS = {
    **dict.fromkeys(
        ("writeFile", "appendFile", "createWriteStream", "truncate", "chmod"), ("truncate", 1)
    ),
    **dict.fromkeys(("rm", "rmdir", "unlink"), ("rm -r", 1)),
    **dict.fromkeys(("copyFile", "cp"), ("cp -T", 2)),
    "rename": ("mv", 2),
    "symlink": ("ln -s", 2),
    "mkdir": ("mkdir", 1),
    "exec": ("sh -c", 1),
}
_STRING = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`[^`]*`"""
# Strings and comments match too, so that a call which is only mentioned is passed over.
_FOUND = rf"{_STRING}|//.*|(?<![\w.])(\w+) ?=(?![=>])|\b({'|'.join(_CALLS)})(?:Sync)?\("


def read(argv: list[str], given: Arguments, state: State) -> None:
    code = given.value("-e -p -pe --eval --print") or written_here([*given.operands, "-"][0], state)
    code = code[:MAX_SCRIPT]
    script = Script(state, [])
    script.values["process.argv"] = ["node", *given.operands]

    def value(source: str) -> str:
        source = re.sub(r"""require\(.(?:node:)?path.\)""", "path", source.strip())
        if source[:1] == "`":
            source = "f" + repr(source.strip("`").replace("${", "{"))
        body = parse(source).body
        return script.text(body[0].value) if body and isinstance(body[0], ast.Expr) else UNKNOWN

    for match in re.finditer(_FOUND, code):
        if match[1]:
            script.values[match[1]] = value(_expressions(code, match.end())[0])
        elif match[2] and (match[2] != "exec" or "child_process" in code):
            command, count = _CALLS[match[2]]
            state.call([*command.split(), *map(value, _expressions(code, match.end())[:count])])


def _expressions(code: str, start: int) -> list[str]:
    """The comma-separated expressions from `start` to the end of the statement or call."""
    found, depth = [""], 0
    for token in re.findall(rf"{_STRING}|.|\n", code[start : start + 500]):
        if token in "([{":
            depth += 1
        elif token in ")]}":
            depth -= 1
        if depth < 0 or (depth == 0 and (token == ";" or (token == "\n" and found[-1].strip()))):
            break
        if depth == 0 and token == ",":
            found.append("")
        else:
            found[-1] += token
    return found
