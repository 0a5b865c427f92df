"""Inline Node: find the calls that write, and work out their paths as Python expressions."""

from __future__ import annotations

import ast
import re

from agent_kit.shell import MAX_SCRIPT, UNKNOWN, first_or
from agent_kit.shell.python import Script, parse
from agent_kit.shell.python_calls import ShellCommand
from agent_kit.shell.wrappers import read_new_script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.shell.options import Arguments
    from agent_kit.shell.state import State

_COMMAND_BY_FUNCTION = {
    **dict.fromkeys(("writeFile", "createWriteStream", "truncate"), ShellCommand("truncate")),
    **dict.fromkeys(("appendFile", "chmod"), ShellCommand("tee -a")),
    **dict.fromkeys(("rm", "rmdir", "unlink"), ShellCommand("rm -r")),
    **dict.fromkeys(("copyFile", "cp"), ShellCommand("cp -T", operand_count=2)),
    "rename": ShellCommand("mv", operand_count=2),
    "symlink": ShellCommand("ln -s", operand_count=2),
    "mkdir": ShellCommand("mkdir"),
    "exec": ShellCommand("sh -c"),
}
_STRING = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`[^`]*`"""
_ASSIGNMENT = r"(?<![\w.])(?P<variable>\w+) ?=(?![=>])"
_CALL = rf"\b(?P<function>{'|'.join(_COMMAND_BY_FUNCTION)})(?:Sync)?\("
# Strings and comments match too, so that a call which is only mentioned is passed over.
_ASSIGNMENT_OR_CALL = rf"{_STRING}|//.*|{_ASSIGNMENT}|{_CALL}"
_MAX_EXPRESSIONS_LENGTH = 500


def read(arguments: Arguments, state: State) -> None:
    code = arguments.value("-e -p -pe --eval --print")
    if not code:
        _record_program_run(arguments, state)
        code = read_new_script(first_or(arguments.operands, "-"), state)
    code = code[:MAX_SCRIPT]
    script = Script(state, [])
    script.variables["process.argv"] = ["node", *arguments.operands]

    for match in re.finditer(_ASSIGNMENT_OR_CALL, code):
        function = match["function"]
        if match["variable"]:
            expression = _split_expressions(code, match.end())[0]
            script.variables[match["variable"]] = _evaluate(expression, script)
        elif function and (function != "exec" or "child_process" in code):
            command = _COMMAND_BY_FUNCTION[function]
            expressions = _split_expressions(code, match.end())[: command.operand_count]
            operands = [_evaluate(expression, script) for expression in expressions]
            state.read_call([*command.argv, *operands])


def _record_program_run(arguments: Arguments, state: State) -> None:
    operands = arguments.operands
    if arguments.name == "bun" and first_or(operands, "") in ("x", "run"):
        operands = Arguments(operands, ordered=True).operands
    state.record_guess(operands)


def _evaluate(expression: str, script: Script) -> str:
    """Return the text of an expression, where that reads the same in Python."""
    source = re.sub(r"require\(.(?:node:)?path.\)", "path", expression.strip())
    if source.startswith("`"):
        source = "f" + repr(source.strip("`").replace("${", "{"))
    statements = parse(source).body
    if statements and isinstance(statements[0], ast.Expr):
        return script.evaluate_to_text(statements[0].value)
    return UNKNOWN


def _split_expressions(code: str, start: int) -> list[str]:
    """Return the comma-separated expressions from `start` to the end of the statement or call."""
    expressions = [""]
    depth = 0
    for token in re.findall(rf"{_STRING}|.|\n", code[start : start + _MAX_EXPRESSIONS_LENGTH]):
        if token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth -= 1
        ends_statement = token == ";" or (token == "\n" and expressions[-1].strip())
        if depth < 0 or (depth == 0 and ends_statement):
            break
        if depth == 0 and token == ",":
            expressions.append("")
        else:
            expressions[-1] += token
    return expressions
