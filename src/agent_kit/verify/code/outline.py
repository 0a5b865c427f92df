"""The functions, classes and tests of one file."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cached_property

from agent_kit.testing import test_files
from agent_kit.verify.code import statements, tokens
from agent_kit.verify.code.statements import Statement
from agent_kit.verify.code.tokens import Tokens

_FUNCTION_WORDS = ("def", "fn", "func", "function", "fun")
_CLASS_WORDS = ("class", "module", "mod", "impl", "trait", "struct")
_HEADINGS = {"if", "else", "for", "while", "switch", "catch", "return", "match", "foreach"}
_TITLED_TEST = r"[xf]?(?:it|test|specify|scenario)"
_TITLED_GROUP = r"[xf]?(?:describe|context|suite)|RSpec"
_TEST_ATTRIBUTES = {"test", "rstest", "test_case", "Test", "ParameterizedTest", "Fact", "Theory"}
_IMPORT_WORDS = {"import", "from", "use", "using", "require", "require_relative"}
_CONSTRUCTORS = ("__init__", "constructor", "__construct", "initialize")


class Definition:
    """A function or a class, or a test or a group of tests that has a title for its name."""

    def __init__(self, outline: Outline, statement: Statement, name: str, kind: str) -> None:
        self.outline = outline
        self.statement = statement
        self.name = name
        self.kind = kind  # function, class, test or group

    @cached_property
    def owners(self) -> list[Definition]:
        """The definitions that it is inside, outermost first."""
        found = map(self.outline.definitions.get, self.statement.ancestors())
        return [owner for owner in found if owner][::-1]

    @property
    def full_name(self) -> str:
        return ".".join(definition.name for definition in (*self.owners, self))

    @property
    def called_as(self) -> str:
        """The name that its callers use."""
        if self.name in _CONSTRUCTORS and self.owners:
            return self.owners[-1].name
        return self.name

    @property
    def label(self) -> str:
        """How a message names it."""
        if self.kind == "test":
            classes = [owner.name for owner in self.owners if owner.kind == "class"]
            return "::".join([self.outline.file, *classes, self.name])
        return f"{self.full_name} in {self.outline.file}"

    @property
    def line(self) -> int:
        return self.outline.line_of(self.statement)

    @cached_property
    def parameters(self) -> Tokens:
        own = self.statement.tokens
        start = next((index for index, token in enumerate(own) if token.word == self.name), 0)
        opening = tokens.find(own[start:], ["("])
        return [] if opening is None else tokens.inside(own, start + opening)

    @cached_property
    def body(self) -> list[Statement]:
        return [statement for statement in self.statement.walk() if not statement.is_text()]

    @cached_property
    def words(self) -> tuple[str, ...]:
        """All its code, less docstrings."""
        return tuple(word for part in (self.statement, *self.body) for word in part.words)

    @property
    def text(self) -> str:
        """Its source, to the end of its last line."""
        text = self.outline.text
        return (
            text[self.statement.start : self.statement.end]
            + text[self.statement.end :].partition("\n")[0]
        )

    def mentions(self, texts: Collection[str]) -> bool:
        """Tell whether it, or a loop over a table that it is in, has any of some texts."""
        around = [word for block in self.statement.ancestors() for word in block.words]
        code = " ".join([self.text, *around])
        return any(text in code for text in texts)


class Outline:
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text
        self.language = test_files.language_of(file)
        self.is_tests = test_files.belongs_to_tests(file)  # the whole of it
        self.root = statements.read(text, self.language)

    @cached_property
    def definitions(self) -> dict[Statement, Definition]:
        found: dict[Statement, Definition] = {}
        for statement in self.root.walk():
            owners = [found[block].kind for block in statement.ancestors() if block in found]
            name, kind = self._identify(statement, owners)
            if name:
                found[statement] = Definition(self, statement, name, kind)
        return found

    def of_kind(self, *kinds: str) -> list[Definition]:
        return [definition for definition in self.definitions.values() if definition.kind in kinds]

    @cached_property
    def product(self) -> list[Statement]:
        """The statements that are the product's. In Rust, a file has those and tests too."""
        if self.is_tests:
            return []
        if self.language != "rust":
            return list(self.root.walk())
        tests = {block for block in self.root.walk() if _is_for_tests(block)}
        return [item for item in self.root.walk() if tests.isdisjoint((item, *item.ancestors()))]

    def function_around(self, statement: Statement) -> Definition | None:
        """Return the outermost function that a statement is in, or is."""
        found = map(self.definitions.get, (statement, *statement.ancestors()))
        functions = [item for item in found if item and item.kind == "function"]
        return functions[-1] if functions else None

    def line_of(self, statement: Statement) -> int:
        return self.text.count("\n", 0, statement.start) + 1

    def quote(self, statement: Statement, with_blocks: bool = False) -> str:
        """Return some code on one line, cut short if it is long."""
        end = statement.end if with_blocks else statement.tokens[-1].end
        text = re.sub(r"\s*\n\s*", " ", self.text[statement.start : end]).rstrip(" {:;")
        return f"`{text}`" if len(text) <= 100 else f"`{text[:97]}...`"

    def _identify(self, statement: Statement, owners: list[str]) -> tuple[str, str]:
        """Return the name and the kind of what a statement defines. Both are empty if nothing."""
        if "test" not in owners and self.is_tests and (titled := _titled(statement)):
            return titled
        outside = [token for _, token in tokens.outside_brackets(statement.tokens)]
        words = [token.word for token in outside]
        is_in_class = owners[-1:] == ["class"]
        name = _declared_name(outside, _FUNCTION_WORDS)
        if not name and self.language not in (*statements.INDENTED, "go", "rust"):
            name = _assigned_function(outside) or _method(statement, outside, is_in_class)
        if name:
            is_nested = "function" in owners or "test" in owners
            return name, "test" if not is_nested and self._is_test(statement, name) else "function"
        if words[0] == "type" and "struct" in words:
            return words[1], "class"
        return _declared_name(outside, _CLASS_WORDS), "class"

    def _is_test(self, statement: Statement, name: str) -> bool:
        before_name = statement.words[: statement.words.index(name)]
        if self.language == "rust":
            return _is_for_tests(statement) and "cfg" not in before_name
        if not self.is_tests or self.language == "javascript" or "fixture" in before_name:
            return False
        if self.language == "go":
            return bool(re.match(r"Test(?!Main$)(?![a-z])", name))
        return name.startswith("test") or not _TEST_ATTRIBUTES.isdisjoint(before_name)


def is_import(statement: Statement) -> bool:
    is_required = statement.first in ("const", "let", "var") and "require" in statement.words
    return statement.first in _IMPORT_WORDS or (is_required and not statement.children)


def _is_for_tests(statement: Statement) -> bool:
    """Tell whether a Rust item has an attribute such as #[test] or #[cfg(test)]."""
    if statement.first != "#":
        return False
    attributes = statement.tokens[: tokens.find(statement.tokens, ("fn", "mod", "use", "impl"))]
    used = tokens.names(attributes)
    return not _TEST_ATTRIBUTES.isdisjoint(used) and used.isdisjoint(("not", "cfg_attr"))


def _titled(statement: Statement) -> tuple[str, str] | None:
    """Read `test("title", ...)`, `describe.each(rows)("title", ...)` and `it "title" do`."""
    own = statement.tokens[statement.first == "await" :]
    if len(own) < 2 or not re.fullmatch(f"{_TITLED_TEST}|{_TITLED_GROUP}", own[0].word):
        return None
    outside = list(tokens.outside_brackets(own))
    if any(token.word == "=" for _, token in outside):
        return None
    openings = [index for index, token in outside if token.word == "("]
    arguments = tokens.inside(own, openings[-1]) if openings else own[1:]
    chain = [token.word for _, token in outside if token.kind == "name"]
    is_hook = any(re.match("before|after|use|extend|set|config", word) for word in chain)
    if not arguments or is_hook:
        return None
    title = next((token for token in arguments if token.kind == "string"), arguments[0])
    is_group = any(re.fullmatch(_TITLED_GROUP, word) for word in chain)
    return title.word.strip('"'), "group" if is_group else "test"


def _declared_name(outside: Tokens, keywords: tuple[str, ...]) -> str:
    """Return the name after a keyword. Go's receiver and Ruby's `self.` come between."""
    for index, token in enumerate(outside):
        if token.word in ("=", ":=", "return", "import"):
            break
        if token.word in keywords and (not index or outside[index - 1].word != "."):
            rest = [item for item in outside[index + 1 :] if item.word not in ("*", "self", ".")]
            if token.word == "func" and len(rest) > 2 and rest[0].word == rest[2].word == "(":
                rest = rest[1:]
            return rest[0].word if rest and rest[0].kind == "name" else ""
    return ""


def _assigned_function(outside: Tokens) -> str:
    """Read `const name = () => ...`, `exports.name = function` and `name: () => ...`."""
    words = [token.word for token in outside]
    sign = next((index for index, word in enumerate(words) if word == "="), None)
    if sign is None and words[1:2] == [":"]:
        sign = 1
    if not sign or words[0] in _HEADINGS or "type" in words[:2]:
        return ""
    value = [word for word in words[sign + 1 :] if word != "async"]
    is_arrow = value[1:2] == ["=>"] or (value[:1] in (["("], ["<"]) and "=>" in value)
    if not is_arrow and value[:1] != ["function"]:
        return ""
    end = words.index(":") if ":" in words[1:sign] else sign
    return words[end - 1]


def _method(statement: Statement, outside: Tokens, is_in_class: bool) -> str:
    """Read `name(...) {`, in a class or an object."""
    has_body = statement.is_expression or (is_in_class and outside[-1].word == "{}")
    if not has_body or "class" in tokens.names(outside):
        return ""
    calls = [name for name in tokens.called(outside) if name not in ("async", "function")]
    return calls[-1] if calls and calls[-1] not in _HEADINGS else ""
