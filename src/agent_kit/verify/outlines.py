"""Each changed source file's old and new outline, and what became of the product's names."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

from agent_kit.verify.code import tokens
from agent_kit.verify.code.outline import Definition, Outline, is_import
from agent_kit.verify.code.statements import Statement

MAX_COMPARED_TOKENS = 2000  # of one run of changed statements; comparing more is too slow
_TYPE_WORDS = {"struct", "enum", "interface", "type"}
_Item = TypeVar("_Item", str, tuple[str, ...])


class Versions(NamedTuple):
    """A file before and after. One outline is empty if the file was added or removed."""

    old: Outline
    new: Outline

    @classmethod
    def read(cls, file: str, old_text: str, new_text: str) -> Versions:
        return cls(Outline(file, old_text), Outline(file, new_text))

    def has_tests(self) -> bool:
        return self.old.is_tests or any(side.of_kind("test") for side in self)


class Outlines:
    def __init__(self, files: list[Versions]) -> None:
        self.files = files
        self.of_tests = [versions for versions in files if versions.has_tests()]
        self.of_product = [versions for versions in files if not versions.old.is_tests]

    @cached_property
    def left(self) -> set[str]:
        """The names that some file of the product had, and no longer has."""
        return {name for old, new in self.of_product for name in _lost_names(old, new)}

    @cached_property
    def arrived(self) -> set[str]:
        return {name for old, new in self.of_product for name in _lost_names(new, old)}

    @cached_property
    def removed(self) -> set[str]:
        """The functions, classes, constants and modules that are gone, and not just elsewhere."""
        declared = {name for old, _ in self.of_product for name in _declared(old)}
        declared.update(_stem(old.file) for old, new in self.of_product if not new.text)
        return (declared & self.left) - self.arrived - self.renames.keys()

    @cached_property
    def renames(self) -> dict[str, str]:
        """Each name that left, and the new one that has taken its place in some statement."""
        votes: Counter[tuple[str, str]] = Counter()
        if self.left and self.arrived:
            for old, new in (*self.pairs_of_test_files, *self.of_product):
                votes.update(_substitutions(old, new))
        # From `floor` to `ceil` is no rename: the product has to have chosen both names.
        dropped = {name for old, _ in self.of_product for name in _chosen(old)} - self.arrived
        coined = {name for _, new in self.of_product for name in _chosen(new)} - self.left
        dropped &= self.left
        coined &= self.arrived
        renames: dict[str, str] = {}
        for (name, new_name), _ in votes.most_common():
            if name in dropped and new_name in coined and new_name not in renames.values():
                renames.setdefault(name, new_name)
        return renames

    @cached_property
    def new_signatures(self) -> set[str]:
        """The functions and classes that are now called in another way."""
        old = {_signature(item) for side, _ in self.of_product for item in _callables(side)}
        new = {_signature(item) for _, side in self.of_product for item in _callables(side)}
        earlier_names = {self.renames.get(name, name) for name, _ in old}
        return {name for name, _ in new - old if name in earlier_names}

    @cached_property
    def rewired(self) -> set[str]:
        """The names for whose sake a test has to be edited, though it means what it did."""
        moved = self.left & self.arrived
        return {*self.renames.values(), *moved, *self.new_signatures}

    @cached_property
    def new_functions(self) -> list[Definition]:
        """The product's functions that were not there under any name."""
        earlier = {item.name for old, _ in self.of_product for item in _callables(old)}
        earlier.update(self.renames.values())
        functions = [item for _, new in self.of_product for item in _callables(new)]
        return [item for item in functions if item.kind == "function" and item.name not in earlier]

    @cached_property
    def changed_functions(self) -> list[Definition]:
        """The product's outermost functions that are new, or differ in more than a name."""
        old = {self.renamed(item.words) for item in self._old_functions}
        new = [item for _, side in self.of_product for item in _outermost_functions(side)]
        return [item for item in new if item.words not in old]

    def changed_functions_among(self, words: Iterable[str]) -> list[str]:
        used = set(self.renamed(words))
        changed = (item.called_as for item in self.changed_functions)
        return [name for name in dict.fromkeys(changed) if name in used]

    def earlier_version(self, function: Definition) -> Definition | None:
        """Return the function of the same name, by preference in the same class and file."""
        namesakes = [
            item for item in self._old_functions if self.renamed([item.name]) == (function.name,)
        ]
        return max(
            namesakes,
            key=lambda item: (
                item.full_name == function.full_name,
                item.outline.file == function.outline.file,
            ),
            default=None,
        )

    @cached_property
    def _old_functions(self) -> list[Definition]:
        return [item for old, _ in self.of_product for item in _outermost_functions(old)]

    @cached_property
    def _old_statements(self) -> set[tuple[str, ...]]:
        statements = (statement for old, _ in self.of_product for statement in old.product)
        return {self.renamed(statement.words) for statement in statements}

    def is_new_code(self, statement: Statement) -> bool:
        """Tell whether the old product had no such statement, in any of the changed files."""
        return statement.words not in self._old_statements and not statement.is_text()

    @cached_property
    def pairs_of_test_files(self) -> list[Versions]:
        """Each old test file, and the file that it has become."""
        added = [new for old, new in self.of_tests if not old.text]
        pairs = []
        for old, new in self.of_tests:
            if old.text and not new.text:
                new = max([new, *added], key=lambda other: _likeness(old, other))
            if old.text:
                pairs.append(Versions(old, new))
        return pairs

    def renamed(self, words: Iterable[str]) -> tuple[str, ...]:
        """Return old words as they would be written now."""
        if not self.renames:
            return tuple(words)
        return tuple(map(self._renamed_word, words))

    def _renamed_word(self, word: str) -> str:
        if not re.fullmatch(r'"[\w@.-]*[./][\w@./-]+"', word):  # a path, or a dotted name
            return self.renames.get(word, word)
        return re.sub(r"[\w-]+", lambda part: self.renames.get(part[0], part[0]), word)


def _stem(file: str) -> str:
    return file.rpartition("/")[2].partition(".")[0]


def _callables(outline: Outline) -> list[Definition]:
    product = set(outline.product)
    return [item for item in outline.of_kind("function", "class") if item.statement in product]


def _outermost_functions(outline: Outline) -> list[Definition]:
    return [item for item in _callables(outline) if outline.function_around(item.statement) is item]


def _declared(outline: Outline) -> set[str]:
    names = {item.name for item in _callables(outline)}
    for statement in outline.product:
        sign = tokens.find(statement.tokens, ["="])
        if sign and not outline.function_around(statement) and not is_import(statement):
            names.update(tokens.names(statement.tokens[:sign]))
    return names


def _chosen(outline: Outline) -> set[str]:
    """Return the names that a file gives: its path, definitions, parameters and fields."""
    names = _declared(outline).union(_path_names(outline.file) if outline.text else ())
    for definition in _callables(outline):
        names.update(tokens.names(definition.parameters))
    for statement in outline.product:
        words = statement.words
        if not _TYPE_WORDS.isdisjoint(words):
            names.update(tokens.names(statement.tokens))
        names.update(word for word, after in zip(words, words[1:]) if after in ("=", ":"))
    return names


def _path_names(file: str) -> list[str]:
    return [*file.split("/")[:-1], _stem(file)]


def _lost_names(one: Outline, other: Outline) -> set[str]:
    def used(outline: Outline) -> set[str]:
        return {name for statement in outline.product for name in tokens.names(statement.tokens)}

    lost = (used(one) - used(other)) | (_declared(one) - _declared(other))
    if one.text and not other.text:
        lost.update(_path_names(one.file))
    return lost


def _signature(definition: Definition) -> tuple[str, tuple[str, ...]]:
    """Return a name, and all that its callers depend on. For a class, that is its fields."""
    statement = definition.statement
    parts = [statement]
    if definition.kind == "class":
        parts += [child for child in statement.children if not child.children]
    words = [word for part in parts if not part.is_text() for word in part.words]
    return definition.called_as, tuple(words)


def _likeness(one: Outline, other: Outline) -> float:
    """Return the share of one file's statements that the other has. Under a third counts as 0."""
    own = {statement.words for statement in one.root.walk()}
    names = {test.name for test in one.of_kind("test")}
    shared = own.intersection(statement.words for statement in other.root.walk())
    shared_names = names.intersection(test.name for test in other.of_kind("test"))
    share = max(len(shared) / (len(own) or 1), len(shared_names) / (len(names) or 1))
    return share if share >= 1 / 3 else 0


def _substitutions(old: Outline, new: Outline) -> list[tuple[str, str]]:
    """List the places where one word was put for another."""
    sides = [[_parts(statement) for statement in side.root.walk()] for side in (old, new)]
    found: list[tuple[str, str]] = []
    for old_run, new_run in _replaced(*sides):
        old_words = [word for words in old_run for word in words]
        new_words = [word for words in new_run for word in words]
        if len(old_words) + len(new_words) < MAX_COMPARED_TOKENS:
            for was, now in _replaced(old_words, new_words):
                found += zip(was, now) if len(was) == len(now) else ()
    return found


def _parts(statement: Statement) -> tuple[str, ...]:
    """Return the words, with a path in quotes taken apart."""
    return tuple(part for word in statement.words for part in re.split(r"(?<=.)[./\"]", word))


def _replaced(old: list[_Item], new: list[_Item]) -> list[tuple[list[_Item], list[_Item]]]:
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [
        (old[start:end], new[new_start:new_end])
        for step, start, end, new_start, new_end in steps
        if step == "replace"
    ]
