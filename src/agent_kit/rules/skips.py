"""Find the skips that switch off a test that existed, by comparing each test with its old self."""

from __future__ import annotations

import re
from collections.abc import Callable

from agent_kit.rules.lineage import Lineage
from agent_kit.rules.outline import Block, Outline
from agent_kit.rules.rule import Rule

_ALWAYS = float("inf")
_FOCUS = r"[\w.]*\.only\b|f(?:it|test|describe)\(|[^{]*\{[^{}]*\bonly:"
# With other runners, such as Mocha and Playwright, a focus also switches off every other file.
_FOCUS_STAYS_IN_FILE = r"[\"'](?:vitest|@jest/globals|node:test|ava|tap)[\"']|\bjest\.\w+\("
_OWN_CONDITION = (
    r"(?:(?:skip(?:if|If|Unless)|cfg_attr|Disabled\w+)\(|(?:mark\.xfail|test\.skip)\((?!\s*[\"'`])"
    r"|\bskip:(?!\s*[\"'`]))\s*(?:condition ?= ?)?(?!\s|\w+ ?=[^=])(.*)"
)
_GUARD = r"\s*(?:\} ?)?(?:else )?(?:(?:el)?if|else|except|catch|case|default)\b ?\(?(.*)"
_CONSTANT = r"(?:not |!)?(?:[Tt]rue|[Ff]alse|\d+(?: ?== ?\d+)?)\s*(?:[,):{}]|$)|\)"
_TEST_PATH = r"(?i)test|spec"


class _Skip:
    """One skip or focus."""

    def __init__(self, outline: Outline, line: int) -> None:
        self.line = line
        self.owner = outline.owners[line]
        self.end = _end_of_statement(outline, line)
        enclosing = _enclosing_lines(outline, line)
        self.is_nested = bool(enclosing)
        self.guard = next((at for at in enclosing if re.match(_GUARD, outline.lines[at])), None)
        code = " ".join(outline.lines[line : self.end]).strip()
        self.is_focus = bool(re.match(_FOCUS, code))
        self.case = _case(outline, line)
        guard_code = code if self.guard is None else outline.lines[self.guard]
        self.reach = _reach(code, guard_code)
        # What tells it from the test's other skips, through a change of its reason if possible.
        span = (line, self.end) if self.guard is None else (self.guard, self.guard + 1)
        self.wording = _squeezed(outline.text_of(*span))


class _Version:
    """A file's skips, and the tests that each applies to."""

    def __init__(self, rule: Rule, path: str, text: str) -> None:
        self.outline = outline = Outline(path, text)
        self._is_for_tests = bool(re.search(_TEST_PATH, path))
        # A match that ends in a comment or a string is no skip.
        lines = {
            outline.line_at(match.start())
            for match in rule.find(text)
            if re.search(r"\w", outline.code[match.start() : match.end()][-6:])
        }
        self.skips = [_Skip(outline, line) for line in sorted(lines)]
        self.on: dict[Block, list[_Skip]] = {}
        for skip in self.skips:
            if not skip.is_focus and not skip.case:
                for block in self._reached_from(skip.owner):
                    self.on.setdefault(block, []).append(skip)

    def own_lines(self) -> set[int]:
        """Return the lines in the bodies of tests that are there only to skip them."""
        lines = {line for skip in self.skips for line in range(skip.line, skip.end)}
        return lines | {skip.guard for skip in self.skips if skip.guard is not None}

    def _reached_from(self, block: Block | None) -> list[Block]:
        """Return the tests that a skip in a block reaches. If they are elsewhere, the block."""
        if not block:
            return []
        tests = block.tests()
        if block.kind == "setup" and block.parent:
            tests = block.parent.tests()
        if block.kind == "helper":
            name = re.compile(rf"\b{re.escape(block.name)}\b")
            tests += [
                test
                for test in self.outline.file.tests()
                if name.search(self.outline.text_of(test.start, test.end))
            ]
        if block.kind == "setup" and block.parent and not tests:
            block = block.parent
        if self._is_for_tests and (block.kind == "helper" or not tests):
            return [block, *tests]
        return tests


class Skips:
    """The lines that a rule matches, read as skips before and after a change to a file."""

    def __init__(self, rule: Rule, path: str, before: str, after: str) -> None:
        self._old = _Version(rule, path, before)
        self._new = _Version(rule, path, after)
        ignored_lines = (self._old.own_lines(), self._new.own_lines())
        self._lineage = Lineage(self._old.outline, self._new.outline, ignored_lines)

    def put_on_existing_tests(self, is_excused: Callable[[int], bool]) -> list[int]:
        """Return the line of each skip or focus by which an existing test runs less than it did."""
        counted = {
            skip for skip in self._new.skips if not any(map(is_excused, range(skip.line, skip.end)))
        }
        found = {skip for skip in counted if skip.is_focus and self._narrows_the_run(skip)}
        found |= {skip for skip in counted if skip.case and self._is_on_existing_case(skip)}
        for block in self._new.on:
            if self._lineage.earlier(block):
                found.update(self._gained(block, counted))
        # A test may start to use a helper that has always skipped.
        return sorted(skip.line for skip in found if not self._was_in_its_helper(skip, counted))

    def conditional_in_new_tests(self) -> set[int]:
        lines = {
            skip.line for skip in self._new.skips if skip.reach < _ALWAYS and not skip.is_focus
        }
        for block, skips in self._new.on.items():
            if self._lineage.earlier(block):
                lines -= {skip.line for skip in skips}
        return lines

    def _gained(self, block: Block, counted: set[_Skip]) -> list[_Skip]:
        """Return a block's new skips, if they reach further than those that they replace."""
        earlier = self._lineage.earlier(block)
        old = list(self._old.on.get(earlier, [])) if earlier else []
        if any(skip.reach == _ALWAYS and not skip.is_nested for skip in old):
            return []  # it never ran
        new = []
        for skip in self._new.on.get(block, []):
            if same := [twin for twin in old if twin.wording == skip.wording]:
                old.remove(same[0])
            elif skip in counted:
                new.append(skip)
        if sum(skip.reach for skip in new) > sum(skip.reach for skip in old):
            return new
        return []

    def _was_in_its_helper(self, skip: _Skip, counted: set[_Skip]) -> bool:
        if not skip.owner or skip.owner.kind != "helper" or skip.is_focus or skip.case:
            return False
        return skip.owner in self._new.on and skip not in self._gained(skip.owner, counted)

    def _narrows_the_run(self, focus: _Skip) -> bool:
        if not focus.owner:
            return False
        earlier = self._lineage.earlier(focus.owner)
        if any(skip.is_focus and skip.owner is earlier for skip in self._old.skips):
            return False
        outline = self._new.outline
        if not re.search(_FOCUS_STAYS_IN_FILE, outline.text):
            return True
        return any(map(self._lineage.earlier, outline.file.tests()))

    def _is_on_existing_case(self, skip: _Skip) -> bool:
        """Tell whether a mark is on one of a test's parameters that was there, and ran."""
        earlier = skip.owner and self._lineage.earlier(skip.owner)
        if not earlier:
            return False
        for old in (*self._old.on.get(earlier, []), *self._old.skips):
            is_same_case = old.case == skip.case and old.owner is earlier
            if old.reach >= skip.reach and (is_same_case or old in self._old.on.get(earlier, [])):
                return False
        end = earlier.end if earlier.kind == "group" else earlier.line
        cases = _squeezed(self._old.outline.text_of(earlier.start, end))
        return bool(re.search(rf"[\[(,]{re.escape(skip.case)}[\]),]", cases))


def _end_of_statement(outline: Outline, line: int) -> int:
    """Return the line after a skip's last. The body of a test that it defines is no part of it."""
    opening = outline.lines[line].find("(")
    if opening < 0:
        return line + 1
    opening += outline.offsets[line]
    end = outline.after_bracket(opening)
    if body := re.compile(r"=>|\bfunction\b").search(outline.code, opening, end):
        end = body.start()
    return outline.line_at(end) + 1


def _enclosing_lines(outline: Outline, line: int) -> list[int]:
    """Return the lines of the statements that a skip is under, such as an `if`, nearest first."""
    owner = outline.owners[line] or outline.file
    first = owner.line + 1 if owner.parent else 0
    indent = outline.indent(line)
    found = []
    for index in reversed(range(first, line)):
        if outline.lines[index].strip(" \t):{") and outline.indent(index) < indent:
            indent = outline.indent(index)
            if not owner.parent or indent > outline.indent(owner.line):
                found.append(index)
    return found


def _reach(code: str, guard_code: str) -> float:
    """Count the conditions under which a skip applies."""
    for match in (re.search(_OWN_CONDITION, code), re.match(_GUARD, guard_code)):
        if match and not re.match(_CONSTANT, match[1]):
            if re.search(r"(?:\bor|\|\|) [Tt]rue\b", match[1]):
                break
            if code.startswith("#[") and "any(" in code:  # Rust's way to write `or`
                return len(re.findall(r",\s*[^\s)]", code))
            return 1 + len(re.findall(r"\bor\b|\|\|", match[1]))
    return _ALWAYS


def _case(outline: Outline, line: int) -> str:
    """Return the values of the `pytest.param` that a mark is in. Empty if it is in none."""
    line_end = outline.offsets[line + 1]
    start = outline.code.rfind("param(", 0, line_end)
    opening = start + len("param")
    if start < 0 or outline.after_bracket(opening) <= outline.offsets[line]:
        return ""
    options = re.compile(r",\s*(?:marks|id) ?=").search(outline.code, opening, line_end)
    return _squeezed(outline.text[opening + 1 : options.start()]) if options else ""


def _squeezed(text: str) -> str:
    """Return code without what a formatter would change."""
    return re.sub(r",(?=[)\]])", "", re.sub(r"\s", "", text)).replace("'", '"')
