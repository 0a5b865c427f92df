"""Inline Python: follow path values through its syntax tree to the calls that write."""

from __future__ import annotations

import ast
import os
import re
import warnings

from agent_kit.shell import UNKNOWN, python_calls
from agent_kit.shell.python_calls import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agent_kit.shell.python_calls import Value
    from agent_kit.shell.state import State

MAX_CODE = 50_000  # characters; far more, nested, can crash the parser of an older Python


def parse(code: str) -> ast.Module:
    """Return the code's syntax tree, which is empty if the code is invalid or too long."""
    if len(code) > MAX_CODE:
        return ast.parse("")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.parse("")


class Script:
    def __init__(self, state: State, argv: list[str]) -> None:
        self.variables: dict[str, Value] = {"sys.argv": argv}
        self._state = state
        self._imports: dict[str, str] = {}  # the name in use: the full name
        self._functions: dict[str, ast.FunctionDef] = {}

    def read(self, code: str) -> None:
        cwd = self._state.cwd
        self._evaluate(parse(code))
        self._state.cwd = cwd

    def evaluate_to_text(self, node: ast.AST) -> str:
        return self._to_text(self._evaluate(node))

    def _to_text(self, value: Value) -> str:
        if isinstance(value, str):
            return self._state.pay_for(value)
        return UNKNOWN

    def _evaluate(self, node: ast.AST) -> Value:
        """Read a node. Return an expression's text, or its items' texts if it is a list."""
        self._state.spend()
        if isinstance(node, ast.Constant):
            return node.value if isinstance(node.value, str) else UNKNOWN
        if isinstance(node, ast.Call):
            return self._evaluate_call(node)
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                self._assign(node, UNKNOWN)  # set in a way that is not followed, such as +=
            return self.variables.get(self._dotted_name(node), UNKNOWN)
        if isinstance(node, ast.Attribute):
            return self._evaluate_attribute(node)
        if isinstance(node, (ast.List, ast.Tuple)):
            return [self.evaluate_to_text(item) for item in node.elts]
        if isinstance(node, ast.JoinedStr):
            return self._evaluate_f_string(node)
        if isinstance(node, ast.BinOp):
            left = self.evaluate_to_text(node.left)
            right = self.evaluate_to_text(node.right)
            return _apply_operator(node.op, left, right)
        if isinstance(node, ast.Subscript):
            return self._evaluate_subscript(node)
        self._read_statement(node)
        return UNKNOWN

    def _evaluate_attribute(self, node: ast.Attribute) -> Value:
        name = self._dotted_name(node)
        if name in self.variables:
            return self.variables[name]
        path = self.evaluate_to_text(node.value)
        if node.attr == "parent":
            return os.path.dirname(path)
        if node.attr == "name":
            return os.path.basename(path)
        return UNKNOWN

    def _evaluate_f_string(self, node: ast.JoinedStr) -> str:
        pieces = []
        for piece in node.values:
            if isinstance(piece, ast.FormattedValue):
                piece = piece.value
            pieces.append(self.evaluate_to_text(piece))
        return "".join(pieces)

    def _evaluate_subscript(self, node: ast.Subscript) -> str:
        items = self._evaluate(node.value)
        if isinstance(items, list) and isinstance(node.slice, ast.Constant):
            index = node.slice.value
            if isinstance(index, int) and index < len(items):
                return items[index]
        return UNKNOWN

    def _evaluate_call(self, node: ast.Call) -> Value:
        name = self._dotted_name(node.func)
        receiver = UNKNOWN
        if isinstance(node.func, ast.Attribute):
            receiver = self.evaluate_to_text(node.func.value)
        values = [self._evaluate(argument) for argument in node.args]
        keywords = {keyword.arg: self.evaluate_to_text(keyword.value) for keyword in node.keywords}
        texts = [self._to_text(value) for value in values]
        call = Call(name, receiver, values, texts, keywords)

        if name in self._functions:
            self._read_function_call(call)
            return UNKNOWN
        if python_calls.record_effect(call, self._state):
            return UNKNOWN
        return python_calls.return_value(call, self._state)

    def _read_function_call(self, call: Call) -> None:
        """Read the body of a function that the script defines."""
        function = self._functions.pop(call.name)  # set aside, so that recursion ends
        outer_variables = dict(self.variables)
        parameters = [parameter.arg for parameter in function.args.args]
        for parameter, value in zip(parameters, call.values + [UNKNOWN] * len(parameters)):
            self.variables[parameter] = call.keywords.get(parameter, value)
        for statement in function.body:
            self._evaluate(statement)
        self.variables = outer_variables
        self._functions[call.name] = function

    def _read_statement(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import):
            self._read_import(node.names, prefix="")
        elif isinstance(node, ast.ImportFrom):
            self._read_import(node.names, prefix=f"{node.module}.")
        elif isinstance(node, ast.Assign):
            self._assign(node.targets[0], self._evaluate(node.value))
        elif isinstance(node, ast.withitem):
            self._assign(node.optional_vars, self._evaluate(node.context_expr))
        elif isinstance(node, ast.FunctionDef):
            self._functions[node.name] = node
        elif isinstance(node, ast.For):
            self._read_loop(node.target, node.iter, node.body)
        elif isinstance(node, (ast.ListComp, ast.GeneratorExp)):
            loop = node.generators[0]
            self._read_loop(loop.target, loop.iter, [node.elt])
        else:
            for child in ast.iter_child_nodes(node):
                self._evaluate(child)

    def _read_import(self, aliases: list[ast.alias], prefix: str) -> None:
        for alias in aliases:
            self._imports[alias.asname or alias.name] = prefix + alias.name

    def _read_loop(self, target: ast.AST, iterable: ast.AST, body: Sequence[ast.AST]) -> None:
        items = self._evaluate(iterable)
        if not isinstance(items, list):
            items = [UNKNOWN]
        for item in items:
            self._assign(target, item)
            for node in body:
                self._evaluate(node)

    def _assign(self, target: ast.AST | None, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.variables[target.id] = value
        elif isinstance(target, ast.Tuple):
            items = [UNKNOWN] * len(target.elts)
            if isinstance(value, list):
                items = value + items
            for element, item in zip(target.elts, items):
                self._assign(element, item)

    def _dotted_name(self, node: ast.AST) -> str:
        """Return a name such as os.path.join, with imports undone. What is no name gives "?"."""
        if isinstance(node, ast.Attribute):
            return f"{self._dotted_name(node.value)}.{node.attr}"
        if isinstance(node, ast.Name):
            return self._imports.get(node.id, node.id)
        if isinstance(node, ast.Call):
            is_import = self._dotted_name(node.func) == "__import__"
            if is_import and node.args:
                return self.evaluate_to_text(node.args[0])
        return "?"


def _apply_operator(operator: ast.operator, left: str, right: str) -> str:
    if isinstance(operator, ast.Mod):
        return re.sub(r"%\d*\w", UNKNOWN, left)
    if isinstance(operator, ast.Div):
        return os.path.join(left, right)
    return left + right
