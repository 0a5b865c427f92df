"""Read pytest and unittest files, case by case and assertion by assertion."""

from __future__ import annotations

import ast
import copy
import re
from typing import TypeVar, Union, cast

from agent_kit.workflow.answers import python_assertions
from agent_kit.workflow.answers.check import MAX_CASES, Check, expectation, given

Node = TypeVar("Node", bound=ast.AST)
Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
Values = dict[str, ast.expr]  # by the name that stands for each
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SEQUENCES = (ast.List, ast.Tuple)
_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, *_FUNCTIONS)
_PLAIN_VALUE = r"(?:\w+\.)?(?:date|datetime|time|timedelta|Decimal|Path)\([^()]*\)"
_DATA = (*_SEQUENCES, ast.Constant, ast.Dict, ast.Set, ast.UnaryOp, ast.BinOp)


def read(source: str) -> list[Check]:
    module = ast.parse(source)
    return _Module(module).checks_in(module.body, [])


class _Module:
    def __init__(self, module: ast.Module) -> None:
        self.constants: Values = {}
        self.functions: dict[str, Function] = {}
        self.open_helpers: list[str] = []  # those being read, so that recursion ends
        for statement in module.body:
            if isinstance(statement, _FUNCTIONS):
                self.functions[statement.name] = statement
            else:
                self.constants.update(_assigned(statement))
        # A name that is assigned again may have another value by the time that a test reads it.
        stored = _names(module, ast.Store)
        assigned = self.constants
        self.constants = {}
        for name, value in assigned.items():
            is_data = isinstance(value, _DATA) and ast.unparse(value) not in ("[]", "{}")
            if (is_data or re.fullmatch(_PLAIN_VALUE, ast.unparse(value))) and stored.count(
                name
            ) == 1:
                self.constants[name] = self._fill(value, {})

    def checks_in(self, body: list[ast.stmt], decorators: list[ast.expr]) -> list[Check]:
        checks = []
        set_up = []
        for statement in body:
            if isinstance(statement, _FUNCTIONS) and statement.name in ("setUp", "setup_method"):
                set_up = self._lines(statement.body, {})
        for statement in body:
            if isinstance(statement, ast.ClassDef):
                checks += self.checks_in(statement.body, decorators + statement.decorator_list)
            elif isinstance(statement, _FUNCTIONS) and statement.name.startswith("test"):
                check = self._check(statement, decorators + statement.decorator_list)
                check.lines = set_up + check.lines
                checks.append(check)
        return checks

    def _check(self, function: Function, decorators: list[ast.expr]) -> Check:
        check = Check(function.name)
        parameters = [argument.arg for argument in function.args.args]
        cases: list[Values] = [{}]
        for decorator in decorators:
            rows = self._parametrised_rows(decorator)
            if rows and len(rows) * len(cases) <= MAX_CASES:
                cases = [{**case, **row} for case in cases for row in rows]
            else:
                check.lines.append(given(ast.unparse(self._fill(decorator, {}))))
        for name in parameters:
            if name in self.functions and name not in cases[0]:
                check.lines += self._fixture_lines(self.functions[name])
        for case in cases:
            unknown: Values = {name: ast.Name(name, ast.Load()) for name in parameters}
            check.lines += self._lines(function.body, {**unknown, **case})
        return check

    def _fixture_lines(self, fixture: Function) -> list[str]:
        last = fixture.body[-1]
        if len(fixture.body) == 1 and isinstance(last, ast.Return) and last.value:
            return [given(f"{fixture.name} = {ast.unparse(self._fill(last.value, {}))}")]
        return []

    def _parametrised_rows(self, decorator: ast.expr) -> list[Values]:
        """Return the cases of a `parametrize` mark. Nothing unless they are written out."""
        if not isinstance(decorator, ast.Call) or len(decorator.args) < 2:
            return []
        if python_assertions.called_name(decorator) != "parametrize":
            return []
        if any(keyword.arg == "indirect" for keyword in decorator.keywords):
            return []
        try:
            names = ast.literal_eval(self._fill(decorator.args[0], {}))
        except ValueError:
            return []
        is_single = isinstance(names, str) and "," not in names
        if isinstance(names, str):
            names = names.replace(",", " ").split()
        target: ast.expr = ast.Tuple([ast.Name(name, ast.Store()) for name in names], ast.Store())
        if is_single:
            target = ast.Name(names[0], ast.Store())
        return _rows(target, self._fill(decorator.args[1], {}))

    def _lines(self, body: list[ast.stmt], values: Values) -> list[str]:
        values = dict(values)
        lines = []
        for index, statement in enumerate(body):
            assigned = _assigned(statement)
            if assigned and _is_only_read_next(list(assigned), body[index + 1 :]):
                values.update({name: self._fill(node, values) for name, node in assigned.items()})
                continue
            lines += self._statement_lines(statement, values)
            for name in _names(statement, ast.Store):
                values.pop(name, None)
        return lines

    def _statement_lines(self, statement: ast.stmt, values: Values) -> list[str]:
        if isinstance(statement, (ast.Import, ast.ImportFrom, ast.Pass)):
            return []
        if isinstance(statement, ast.For) and not statement.orelse:
            return self._loop_lines(statement, values)
        if isinstance(statement, (ast.With, ast.AsyncWith)):
            return self._with_lines(statement, values)
        filled = self._fill(statement, values)
        if isinstance(filled, ast.Expr) and isinstance(filled.value, ast.Constant):
            return []  # a docstring
        if answers := python_assertions.describe(filled) or self._helper_lines(filled):
            return answers
        first, *rest = ast.unparse(filled).splitlines()
        return [given(first), *rest]

    def _helper_lines(self, statement: ast.stmt) -> list[str]:
        """Read a call of one of the file's own functions, if that is where the assertions are."""
        if not isinstance(statement, ast.Expr) or not isinstance(statement.value, ast.Call):
            return []
        call = statement.value
        helper = self.functions.get(ast.unparse(call.func))
        if not helper or helper.name in self.open_helpers or "assert" not in ast.unparse(helper):
            return []
        names = [argument.arg for argument in helper.args.args]
        values = dict(zip(reversed(names), reversed(helper.args.defaults)))
        values.update(zip(names, call.args))
        values.update({keyword.arg or "": keyword.value for keyword in call.keywords})
        if set(values) != set(names) or any(isinstance(node, ast.Starred) for node in call.args):
            return []
        self.open_helpers.append(helper.name)
        lines = self._lines(helper.body, values)
        self.open_helpers.pop()
        return lines

    def _loop_lines(self, loop: ast.For, values: Values) -> list[str]:
        table = self._fill(loop.iter, values)
        rows = _rows(loop.target, table)
        if rows and not any(isinstance(node, (ast.Break, ast.Continue)) for node in ast.walk(loop)):
            return [line for row in rows for line in self._lines(loop.body, {**values, **row})]
        changing = _names(loop, ast.Store)
        steady = {name: value for name, value in values.items() if name not in changing}
        heading = f"For each {ast.unparse(loop.target)} in {ast.unparse(table)}:"
        return [heading, *(f"  {line}" for line in self._lines(loop.body, steady))]

    def _with_lines(self, block: ast.With | ast.AsyncWith, values: Values) -> list[str]:
        lines: list[str] = []
        for item in block.items:
            context = self._fill(item.context_expr, values)
            name = python_assertions.called_name(context)
            if isinstance(context, ast.Call) and name in python_assertions.RAISES:
                code = [ast.unparse(self._fill(step, values)) for step in block.body]
                error = ", ".join(map(ast.unparse, [*context.args, *context.keywords]))
                return [*lines, expectation("; ".join(code), "raises", f"({error})")]
            if name != "subTest":
                lines.append(given(ast.unparse(ast.withitem(context, item.optional_vars))))
        return lines + self._lines(block.body, values)

    def _fill(self, node: Node, values: Values) -> Node:
        return cast(Node, _Filler({**self.constants, **values}).visit(copy.deepcopy(node)))


class _Filler(ast.NodeTransformer):
    """Puts each known name's value in its place."""

    def __init__(self, values: Values) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if isinstance(node.ctx, ast.Load):
            return self.values.get(node.id, node)
        return node

    def visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _SCOPES):
            return cast(ast.AST, super().visit(node))
        hidden = _names(node, ast.Store)
        hidden += [inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)]
        visible = {name: value for name, value in self.values.items() if name not in hidden}
        return _Filler(visible).generic_visit(node)


def _assigned(statement: ast.stmt) -> Values:
    """Return the name that a plain assignment sets, with its value."""
    if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
        target = statement.targets[0]
        if isinstance(target, ast.Name):
            return {target.id: statement.value}
    if isinstance(statement, ast.AnnAssign) and statement.value:
        return {ast.unparse(statement.target): statement.value}
    return {}


def _names(node: ast.AST, context: type) -> list[str]:
    names = [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, context)]


def _is_only_read_next(names: list[str], later: list[ast.stmt]) -> bool:
    """Tell whether a value can be shown where it is used: once, with no action in between."""
    uses = [name for step in later for name in _names(step, ast.expr_context) if name in names]
    if len(uses) != 1:
        return False
    for statement in later:
        if uses[0] in _names(statement, ast.Load):
            return not isinstance(statement, (ast.For, ast.While))
        if not _assigned(statement):
            return False
    return False


def _rows(target: ast.expr, table: ast.expr) -> list[Values]:
    """Return what `target` stands for in each row. Nothing unless every row is written out."""
    if not isinstance(table, _SEQUENCES) or len(table.elts) > MAX_CASES:
        return []
    rows = [_unpack(target, row) for row in table.elts]
    if all(rows):
        return rows
    return []


def _unpack(target: ast.expr, row: ast.expr) -> Values:
    if isinstance(row, ast.Call) and python_assertions.called_name(row) == "param":
        if not row.args or any(keyword.arg == "marks" for keyword in row.keywords):
            return {}  # a mark may excuse the case, which the person has to see
        if isinstance(target, ast.Name):
            return {target.id: row.args[0]}
        row = ast.Tuple(row.args, ast.Load())
    if isinstance(row, ast.Starred):
        return {}
    if isinstance(target, ast.Name):
        return {target.id: row}
    if not isinstance(target, _SEQUENCES) or not isinstance(row, _SEQUENCES):
        return {}
    parts = [_unpack(name, value) for name, value in zip(target.elts, row.elts)]
    if len(target.elts) != len(row.elts) or not all(parts):
        return {}
    return {name: value for part in parts for name, value in part.items()}
