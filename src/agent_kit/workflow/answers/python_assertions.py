"""Put one Python assertion into words."""

from __future__ import annotations

import ast

from agent_kit.workflow.answers.check import as_written, expectation

RAISES = ("raises", "assertRaises", "assertRaisesRegex")
_RELATIONS: dict[type, str] = {
    ast.Eq: "equals",
    ast.Is: "equals",
    ast.NotEq: "equals",
    ast.IsNot: "equals",
    ast.Gt: "above",
    ast.GtE: "at least",
    ast.Lt: "below",
    ast.LtE: "at most",
    ast.In: "among",
    ast.NotIn: "among",
}
_NEGATIVE = (ast.NotEq, ast.IsNot, ast.NotIn)
_REVERSED = {
    "equals": "equals",
    "above": "below",
    "below": "above",
    "at least": "at most",
    "at most": "at least",
    "among": "contains",
}
_METHODS: dict[str, ast.cmpop] = {
    "assertEqual": ast.Eq(),
    "assertListEqual": ast.Eq(),
    "assertDictEqual": ast.Eq(),
    "assertNotEqual": ast.NotEq(),
    "assertIs": ast.Is(),
    "assertIsNot": ast.IsNot(),
    "assertGreater": ast.Gt(),
    "assertGreaterEqual": ast.GtE(),
    "assertLess": ast.Lt(),
    "assertLessEqual": ast.LtE(),
    "assertIn": ast.In(),
    "assertNotIn": ast.NotIn(),
}


def called_name(expression: ast.expr) -> str:
    """Return the last part of a called function's name. Empty if this is no call."""
    if not isinstance(expression, ast.Call):
        return ""
    return ast.unparse(expression.func).rpartition(".")[2]


def describe(statement: ast.stmt) -> list[str]:
    """Return what a statement expects. Nothing if it is no assertion."""
    if isinstance(statement, ast.Assert):
        return _conditions(statement.test)
    if not isinstance(statement, ast.Expr) or not isinstance(statement.value, ast.Call):
        return []
    call = statement.value
    name = called_name(call)
    if name in _METHODS and len(call.args) >= 2:
        return [_comparison(call.args[0], _METHODS[name], call.args[1])]
    if name == "assertTrue" and call.args:
        return _conditions(call.args[0])
    if name == "assertFalse" and call.args:
        return _conditions(ast.UnaryOp(ast.Not(), call.args[0]))
    if name == "assertIsNone" and call.args:
        return [_comparison(call.args[0], ast.Is(), ast.Constant(None))]
    if name.startswith("assert"):
        return [as_written(ast.unparse(call))]
    return []


def _conditions(test: ast.expr) -> list[str]:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return [line for part in test.values for line in _conditions(part)]
    if isinstance(test, ast.Compare):
        pairs = zip([test.left, *test.comparators], test.ops, test.comparators)
        return [_comparison(left, operator, right) for left, operator, right in pairs]
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return [expectation(ast.unparse(test.operand), "true", negated=True)]
    if isinstance(test, ast.BoolOp):
        return [as_written(f"assert {ast.unparse(test)}")]
    return [expectation(ast.unparse(test), "true")]


def _comparison(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> str:
    relation = _RELATIONS[type(operator)]
    subject = left
    expected = right
    if _is_literal(left) and not _is_literal(right):
        relation = _REVERSED[relation]
        subject = right
        expected = left
    answer = ast.unparse(expected)
    if (
        relation == "equals"
        and isinstance(expected, ast.Call)
        and called_name(expected) == "approx"
    ):
        relation = "about"
        answer = ", ".join(map(ast.unparse, [*expected.args, *expected.keywords]))
    negated = isinstance(operator, _NEGATIVE)
    return expectation(ast.unparse(subject), relation, answer, negated=negated)


def _is_literal(expression: ast.expr) -> bool:
    return not any(isinstance(node, ast.Name) for node in ast.walk(expression))
