"""Read node:test, Jest, Vitest and Mocha files, case by case and assertion by assertion."""

from __future__ import annotations

import re

from agent_kit.workflow.answers import javascript_assertions
from agent_kit.workflow.answers.check import MAX_CASES, Check, given
from agent_kit.workflow.answers.javascript_syntax import (
    fill,
    match_outline,
    on_one_line,
    split,
    statements,
    unquote,
    without_comments,
)

Values = dict[str, str]  # code, by the name that stands for it
_BLOCK = (
    r"(?:await )?(?:t\.)?(test|it|describe|suite|context)((?:\.\w+)*?)"
    r"(?:\.(?:each|for)(\(_*\)|\"+))?\s*\((_*)\)"
)
_CALLBACK = r"(?:async\s*)?(?:function\s*\w*\s*)?(\(_*\)|[\w$]+)[^={]*(?:=>)?\s*(.*)"
_FOR_OF = r"(?:const|let|var)\s+(.+?)\s+of\s+(.+)"
_CONSTANT = r"const\s+([\w$]+)\s*(?::[^=]+)?=\s*(.+)"
_DATA = r"\"+|-?[\d.]+|true|false|null|(?:\[_+\]|\{_+\})(?: as const)?"


def read(source: str) -> list[Check]:
    reader = _Reader()
    reader.read_block(without_comments(source), {}, None)
    return reader.checks


class _Reader:
    def __init__(self) -> None:
        self.checks: list[Check] = []

    def read_block(self, code: str, values: Values, check: Check | None) -> None:
        """Read some statements. `check` is the test that they are in, if any."""
        values = dict(values)
        remaining = statements(code)
        while remaining:
            statement = remaining.pop(0)
            if constant := match_outline(_CONSTANT, statement):
                name, value = constant
                is_data = match_outline(f"({_DATA})", value)
                if (is_data and not check) or (check and _is_only_read_next(name, remaining)):
                    values[name] = fill(value.removesuffix(" as const"), values)
                    continue
                values.pop(name, None)
            if self._read_test(statement, values) or self._read_loop(statement, values, check):
                continue
            if check:
                filled = on_one_line(fill(statement, values))
                check.lines.append(javascript_assertions.describe(filled) or given(filled))

    def _read_test(self, statement: str, values: Values) -> bool:
        """Read a test or a group of them. Return whether the statement was one."""
        block = match_outline(_BLOCK, statement)
        if not block:
            return False
        keyword, modifiers, table, arguments = block
        title, *rest = split(arguments) or [""]
        callbacks = [_callback(part) for part in rest if match_outline(r".*(=>|function).*", part)]
        if not callbacks or not callbacks[0]:
            return False
        parameters, body = callbacks[0]
        check = None
        if keyword in ("test", "it"):
            check = Check(_title(fill(title, values)))
            self.checks.append(check)
            if modifiers:
                check.lines.append(given(keyword + modifiers))
        rows: list[Values] = [{}]
        if table:
            rows = _each_rows(parameters, fill(table, values))
        if not rows:
            rows = [{}]
            heading = f"For each ({parameters}) in {on_one_line(fill(table, values))}:"
            if not check:
                self.checks.append(Check(_title(title)))
            self.checks[-1].lines.append(heading)
        outer = _without_names(values, parameters)
        for row in rows:
            self.read_block(body, {**outer, **row}, check)
        return True

    def _read_loop(self, statement: str, values: Values, check: Check | None) -> bool:
        """Read a loop once for each row of its table. Return whether the statement was one."""
        if loop := match_outline(r"for\s*\((_*)\)\s*(.+)", statement):
            header = match_outline(_FOR_OF, loop[0])
            if not header:
                return False
            target, table = header
            body = _unwrap(loop[1], "{}")
        elif loop := match_outline(r"(.+)\.forEach\((_*)\)", statement):
            callback = _callback(loop[1])
            if not callback:
                return False
            table = loop[0]
            target, body = callback
        else:
            return False
        table = fill(table, values)
        outer = _without_names(values, target)
        rows = [_unpack(target, row) for row in _elements(table)]
        if rows and all(rows):
            for row in rows:
                self.read_block(body, {**outer, **row}, check)
            return True
        heading = f"For each {target} in {on_one_line(table)}:"
        if check:
            check.lines.append(heading)
        first_new = len(self.checks)
        self.read_block(body, outer, check)
        for inner in self.checks[first_new:]:
            inner.lines.insert(0, heading)
        return True


def _callback(code: str) -> list[str]:
    """Return a function's parameters and its body. Nothing if the code is not a function."""
    parts = match_outline(_CALLBACK, code)
    if not parts:
        return []
    parameters, body = parts
    return [_unwrap(parameters, "()"), _unwrap(body, "{}")]


def _unwrap(code: str, brackets: str) -> str:
    opening, closing = list(brackets)
    if inner := match_outline(rf"\{opening}(_*)\{closing}", code):
        return inner[0]
    return code


def _title(code: str) -> str:
    """Return a title, with an ellipsis for whatever each case fills in."""
    text = "".join(map(unquote, split(code, r"\+")))  # as in 'rejects ' + value
    return re.sub(r"%[sdifjop#]|\$\{.*?\}|\$[a-zA-Z][\w.]*", "\u2026", text)


def _without_names(values: Values, declaration: str) -> Values:
    declared = re.findall(r"[\w$]+", declaration)
    return {name: code for name, code in values.items() if name.split(".")[0] not in declared}


def _is_only_read_next(name: str, later: list[str]) -> bool:
    """Tell whether a value can be shown where it is used: once, with no action in between."""
    marker = "\0"
    marked = [fill(statement, {name: marker}) for statement in later]
    if "".join(marked).count(marker) != 1:
        return False
    for statement in marked:
        if marker in statement:
            return True
        if not statement.startswith("const "):
            return False
    return False


def _elements(array: str) -> list[str]:
    """Return the elements of an array. Nothing unless every one is written out."""
    inner = match_outline(r"\[(_*)\](?: as const)?", array)
    if not inner:
        return []
    elements = split(inner[0])
    if len(elements) > MAX_CASES or any(element.startswith("...") for element in elements):
        return []
    return elements


def _each_rows(parameters: str, table: str) -> list[Values]:
    """Return the cases of `.each`, whose table is an array or a template with a heading line."""
    rows = []
    if table.startswith("`"):
        heading, *lines = table.strip("`").strip().splitlines() or [""]
        names = [name.strip() for name in heading.split("|")]
        for line in lines:
            cells = [_unwrap(cell.removeprefix("$"), "{}") for cell in split(line, r"\|")]
            fields = ", ".join(f"{name}: {cell}" for name, cell in zip(names, cells))
            rows.append(_unpack(parameters, f"{{{fields}}}"))
    for element in _elements(_unwrap(table, "()")):
        is_spread = element.startswith("[") and not parameters.startswith("[")
        rows.append(_unpack(f"[{parameters}]" if is_spread else parameters, element))
    if all(rows):
        return rows
    return []


def _unpack(target: str, value: str) -> Values:
    """Return what each name in a pattern stands for. Nothing if that cannot be told."""
    target = split(target, ":")[0] if target else ""  # without its type
    fields = {}
    if value.startswith("{"):
        for entry in split(_unwrap(value, "{}")):
            if pair := match_outline(r"([\w$]+|\"+)\s*:(.+)", entry):
                fields[unquote(pair[0])] = pair[1]
    if re.fullmatch(r"[\w$]+", target):
        return {target: value, **{f"{target}.{key}": code for key, code in fields.items()}}
    if target.startswith("{"):
        names = split(_unwrap(target, "{}"))
        if all(name in fields for name in names):
            return {name: fields[name] for name in names}
    if target.startswith("["):
        names = _elements(target)
        parts = [_unpack(name, element) for name, element in zip(names, _elements(value))]
        if len(parts) == len(names) and all(parts):
            return {name: code for part in parts for name, code in part.items()}
    return {}
