"""Carry a rename, a move or a new signature into the old tests, and nothing else.

The tests' own edits show how the product is called now. So a part of a test file is taken as it is
now if it uses a name that was rewired, and still has all the values and expectations that it had.
"""

from __future__ import annotations

import posixpath
from collections import Counter
from typing import NamedTuple

from agent_kit.verify.code import claims, tokens
from agent_kit.verify.code.outline import Outline, is_import
from agent_kit.verify.code.statements import Statement
from agent_kit.verify.code.tokens import Token
from agent_kit.verify.outlines import Outlines, Versions


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def old_text_on_new_names(outlines: Outlines, versions: Versions) -> str:
    """Return the old text of a test file, as it has to be written to reach the new code."""
    old = versions.old
    if not outlines.rewired and not outlines.removed:
        return old.text
    carrier = _Carrier(outlines, versions)
    edits = carrier.edits_in(old.root, versions.new.root)
    for token in tokens.read(old.text, old.language):
        is_replaced = any(edit.start <= token.start < edit.end for edit in edits)
        if outlines.renamed([token.word]) != (token.word,) and not is_replaced:
            edits.append(_Edit(token.start, token.end, _renamed(outlines, old, token)))
    text = old.text
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def _renamed(outlines: Outlines, outline: Outline, token: Token) -> str:
    (word,) = outlines.renamed([token.word])
    return outline.text[token.start : token.end].replace(token.word.strip('"'), word.strip('"'))


class _Carrier:
    def __init__(self, outlines: Outlines, versions: Versions) -> None:
        self.outlines = outlines
        self.old, self.new = versions

    def edits_in(self, old_block: Statement, new_block: Statement) -> list[_Edit]:
        """Compare what is directly in a file, a class or a group of tests."""
        old_words = {self._renamed_words(part) for part in old_block.children}
        new_words = {_words(part) for part in new_block.children}
        gone = [part for part in old_block.children if self._renamed_words(part) not in new_words]
        come = [part for part in new_block.children if _words(part) not in old_words]
        edits = self._imports(old_block, gone, come)
        for part in gone:
            successor = None if is_import(part) else self._successor(part, come)
            if not successor:
                continue
            come.remove(successor)
            definition = self.old.definitions.get(part)
            if definition and definition.kind in ("class", "group"):
                edits += self.edits_in(part, successor)
            elif self._uses(successor, self.outlines.rewired) and self._is_same(part, successor):
                edits.append(_Edit(part.start, part.end, self._new_text(successor)))
        return edits

    def _imports(
        self, block: Statement, gone: list[Statement], come: list[Statement]
    ) -> list[_Edit]:
        touched = self.outlines.rewired | self.outlines.left | self.outlines.arrived
        added = [part for part in come if is_import(part)]
        dropped = [part for part in gone if is_import(part) and self._uses(part, touched)]
        imports = dropped or [part for part in block.children if is_import(part)][-1:]
        if not imports or not (dropped or any(self._uses(part, touched) for part in added)):
            return []
        if self.old.language == "go":  # which has one list, and refuses an import that is not used
            dropped = imports = [part for part in gone if is_import(part)] or imports
        last = imports[-1]
        indent = self.old.text[self.old.text.rfind("\n", 0, last.start) + 1 : last.start]
        lines = [self._new_text(part) for part in added]
        if block is self.old.root and self.old.language != "go":
            lines += self._imports_of_moved_tests()
        text = "".join(f"\n{indent}{line}" for line in lines)
        return [
            *(_Edit(part.start, part.end, "") for part in dropped),
            _Edit(last.end, last.end, text),
        ]

    def _imports_of_moved_tests(self) -> list[str]:
        """Return the imports that went to a file beside this one, with the tests that use them."""
        used = set(self._renamed_words(self.old.root)) - set(_words(self.new.root))
        folder = posixpath.dirname(self.old.file)
        lines = [
            other.text[part.start : part.end]
            for _, other in self.outlines.of_tests
            if posixpath.dirname(other.file) == folder
            for part in other.root.children
            if is_import(part) and self._uses(part, used & self.outlines.rewired)
        ]
        return list(dict.fromkeys(lines))

    def _successor(self, part: Statement, candidates: list[Statement]) -> Statement | None:
        """Return the candidate of the same name, or else the one that has most words in common."""
        own = set(self._renamed_words(part))
        definition = self.old.definitions.get(part)

        def likeness(other: Statement) -> float:
            namesake = self.new.definitions.get(other)
            if definition and namesake and definition.name == namesake.name:
                return 2
            words = set(_words(other))
            return len(own & words) / len(own | words)

        best = max(candidates, key=likeness, default=None)
        return best if best and likeness(best) >= 0.5 and not is_import(best) else None

    def _is_same(self, old: Statement, new: Statement) -> bool:
        """Tell whether a part has its claims still, and its values but for dropped arguments."""
        old_values = Counter(self._values(self.old, old))
        new_values = Counter(self._values(self.new, new))
        lost = old_values - new_values
        if not new_values - old_values:
            lost -= Counter(self._arguments(old))
        return not lost and not Counter(self._claims(old)) - Counter(self._claims(new))

    def _values(self, outline: Outline, part: Statement) -> tuple[str, ...]:
        definition = outline.definitions.get(part)
        title = f'"{definition.name}"' if definition else ""
        code = [item for item in (part, *part.walk()) if not item.is_text()]
        values = [value for item in code for value in tokens.literals(item.tokens)]
        return self.outlines.renamed(value for value in values if value != title)

    def _arguments(self, part: Statement) -> list[str]:
        """List the values that are passed to the functions whose signature is new."""
        own = part.all_tokens
        values = []
        for index, name in enumerate(self.outlines.renamed(token.word for token in own[:-1])):
            if name in self.outlines.new_signatures and own[index + 1].word in tokens.OPENING:
                values += tokens.literals(tokens.inside(own, index + 1))
        return values

    def _claims(self, part: Statement) -> list[tuple[object, ...]]:
        found = [claim for statement in (part, *part.walk()) for claim in claims.of(statement)]
        return [(claim.strength, claim.relation, *_constants(claim.expected)) for claim in found]

    def _uses(self, part: Statement, names: set[str]) -> bool:
        words = {piece for word in _words(part) for piece in _pieces(word)}
        return not names.isdisjoint(words)

    def _renamed_words(self, part: Statement) -> tuple[str, ...]:
        return self.outlines.renamed(_words(part))

    def _new_text(self, part: Statement) -> str:
        return self.new.text[part.start : part.end]


def _words(part: Statement) -> tuple[str, ...]:
    return tokens.words(part.all_tokens)


def _pieces(word: str) -> list[str]:
    """Return a name, or the names in a path or a dotted name in quotes."""
    return [word] if " " in word else word.strip('"').replace("/", ".").split(".")


def _constants(expected: tokens.Tokens) -> tuple[str, ...]:
    """Return an expected value if it is written out, with its signs and operators."""
    return tokens.words(expected) if tokens.is_constant(expected) else ()
