"""A test's assertions, with those of the helpers that it calls, and whether each can fail."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_kit.verify.code import claims, tokens
from agent_kit.verify.code.claims import Claim, Strength
from agent_kit.verify.code.outline import Definition
from agent_kit.verify.code.statements import CONTINUING, Statement
from agent_kit.verify.code.tokens import Token, Tokens

Helpers = dict[str, Definition]  # the functions of the tests, by name
MAX_HELPER_DEPTH = 2
_HANDLERS = ("except", "catch", "rescue")
_WIDE_ERRORS = {"AssertionError", "Exception", "BaseException"}
_NEVER = r"(?:if|while) (?:\( )?(?:False|false|0|None|null)\b(?! [=!<>.])|for .* (?:in|of) \[ \]"
_REPLACING = r"(?i)setattr|patch|object|spyOn|stub|method|replace|mock"
_DECLARING = {"const", "let", "var", "mut"}


class Assertion:
    def __init__(self, test: Definition, statement: Statement, claim: Claim) -> None:
        self.test = test
        self.statement = statement  # in the test itself: the assertion, or the call of a helper
        self.claim = claim
        self.strength = claim.strength
        self.why_dead = "" if claim.strength else "it is always true"
        self.is_in_helper = False
        # The statement, and those that gave its variables their values.
        self.inputs = _with_sources(statement, statement.all_tokens)
        self.guard = _guard(test, statement)

    @property
    def key(self) -> tuple[str, ...]:
        """What is the same wherever and however the same thing is asserted."""
        claim = self.claim
        relation = "==" if claim.strength == Strength.EXACT else claim.relation
        written = (*tokens.words(claim.subject), relation, *tokens.words(claim.expected))
        return (*written, *sorted(set(tokens.literals(self.inputs))))

    @property
    def text(self) -> tuple[str, ...]:
        claim = self.claim
        return (*tokens.words(claim.subject), claim.relation, *tokens.words(claim.expected))

    @property
    def expectation(self) -> tuple[str, ...]:
        is_constant = tokens.is_constant(self.claim.expected)
        values = tokens.words if is_constant else tokens.literals
        return (self.claim.relation, *values(self.claim.expected))

    def quote(self) -> str:
        return self.test.outline.quote(self.statement)

    def calls(self) -> set[str]:
        """Return the functions whose results it is about."""
        subject = [*self.claim.subject, *self.claim.expected]
        if self.is_in_helper or self.statement.children:
            subject += self.statement.all_tokens
        return set(tokens.called(_with_sources(self.statement, subject)))

    def compares_with_itself(self) -> bool:
        """Tell whether both sides are the same code, once each variable is written out."""
        claim = self.claim
        sides = [_written_out(self.statement, side) for side in (claim.subject, claim.expected)]
        return claim.strength == Strength.EXACT and sides[0] == sides[1]

    def kill(self, reason: str) -> None:
        if reason and not self.why_dead:
            self.strength = Strength.NOTHING
            self.why_dead = reason


def of(test: Definition, helpers: Helpers, depth: int = 0) -> list[Assertion]:
    found = []
    has_block = bool(test.body)
    for statement in test.body if has_block else [test.statement]:
        own = [Assertion(test, statement, claim) for claim in claims.of(statement)]
        if not own or any(item.claim.relation == name.lower() for item in own for name in helpers):
            own = list(_of_helpers(test, statement, helpers, depth)) or own
        for assertion in own:
            assertion.kill(_why_unheard(test, statement) or _why_faked(test, assertion))
        found += own
    return found


def _of_helpers(
    test: Definition, statement: Statement, helpers: Helpers, depth: int
) -> Iterator[Assertion]:
    if depth >= MAX_HELPER_DEPTH or statement in test.outline.definitions:
        return
    for name in dict.fromkeys(tokens.called(statement.tokens)):
        helper = helpers.get(name)
        if not helper or helper is test or test in helper.owners:
            continue
        for inner in of(helper, helpers, depth + 1):
            assertion = Assertion(test, statement, inner.claim)
            assertion.is_in_helper = True
            assertion.kill(inner.why_dead)
            yield assertion


def _blocks_around(test: Definition, statement: Statement) -> Iterator[Statement]:
    """Yield a statement and the blocks that it is in, up to the test."""
    for block in (statement, *statement.ancestors()):
        if block is test.statement:
            return
        yield block


def _why_unheard(test: Definition, statement: Statement) -> str:
    """Say why a statement's failure would not fail the test. Empty if it would."""
    for block in _blocks_around(test, statement):
        if any(earlier.words == ("return",) for earlier in block.earlier()):
            return "it comes after a return"
        if re.match(_NEVER, " ".join(block.words)):
            return "it is in a block that never runs"
        if block is not statement and _swallows_failures(block):
            return "its failure is caught and dropped"
        inner = test.outline.definitions.get(block)
        if inner and _is_never_used(inner, test):
            return f"it is in {inner.name}, which is never called"
        if test.outline.language == "javascript" and _is_not_waited_for(test, block):
            return "the test ends without waiting for it"
    return ""


def _swallows_failures(block: Statement) -> bool:
    if block.first == "with":
        return "suppress" in block.words and not _WIDE_ERRORS.isdisjoint(block.words)
    if block.first not in ("try", "begin"):
        return False
    for handler in block.later():
        if handler.first not in CONTINUING:
            break
        is_wide = handler.first != "except" or len(handler.words) == 2
        if handler.first in _HANDLERS and (is_wide or _WIDE_ERRORS.intersection(handler.words)):
            return all(map(_does_nothing, handler.children))
    return False


def _does_nothing(statement: Statement) -> bool:
    quiet = ("pass", "...", "return", "continue", "print", "console", "logging", "warnings", "void")
    return statement.first in quiet and "done" not in statement.words


def _is_never_used(function: Definition, test: Definition) -> bool:
    statement = function.statement
    is_plain = statement.first in ("def", "async", "function", "const", "fn")
    is_in_class = function.owners[-1].kind == "class"
    is_local = is_plain and not is_in_class and not statement.is_expression
    return is_local and test.words.count(function.name) == 1


def _is_not_waited_for(test: Definition, block: Statement) -> bool:
    outside = [token.word for _, token in tokens.outside_brackets(block.tokens)]
    is_later = not {"then", "setTimeout", "resolves", "rejects"}.isdisjoint(outside)
    if not is_later or block.first in ("await", "return", *_DECLARING) or "=" in outside:
        return False
    ways_to_wait = {"done", "end", "plan", "resolve", "Promise", "useFakeTimers", "t", "cb"}
    return ways_to_wait.isdisjoint(test.words)


def _why_faked(test: Definition, assertion: Assertion) -> str:
    """Tell whether the test has itself replaced the very function whose result it checks."""
    subject = _written_out(assertion.statement, assertion.claim.subject)
    callee = subject[: subject.index("(")][-1:] if "(" in subject else ()
    if not callee or assertion.is_in_helper or assertion.claim.is_about_an_error():
        return ""
    name = callee[0]
    for statement in (test.statement, *test.body):
        if statement.start >= assertion.statement.start and statement is not test.statement:
            break
        names_it = any(re.fullmatch(rf'"(?:.*\.)?{re.escape(name)}"', w) for w in statement.words)
        replaces = any(re.fullmatch(_REPLACING, word) for word in tokens.called(statement.tokens))
        is_assigned = re.search(rf"\. {re.escape(name)} = ", " ".join(statement.words))
        gives_answer = set(tokens.literals(assertion.claim.expected)).intersection(statement.words)
        if gives_answer and (is_assigned or (names_it and replaces)):
            return f"the test itself replaces {name}"
    return ""


def _guard(test: Definition, statement: Statement) -> Statement | None:
    """Return the `if` that decides whether an assertion is reached, unless it has an `else`."""
    for block in _blocks_around(test, statement):
        for earlier in block.earlier():
            leaves = [earlier.words[-1:], *(child.words for child in earlier.children)]
            if earlier.first == "if" and (("return",) in leaves or ("continue",) in leaves):
                return earlier
        is_own_condition = block is statement and claims.is_failure(next(block.walk(), block))
        has_else = any(later.first in CONTINUING for later in block.later()[:1])
        if block.first == "if" and not is_own_condition and not has_else:
            return block
    return None


def _assignments(statement: Statement) -> dict[str, Tokens]:
    """Return the value that each variable was last given before a statement."""
    values: dict[str, Tokens] = {}
    blocks = [statement, *statement.ancestors()]
    for block in reversed(blocks[:-2]):  # less what is at the top of the file
        for earlier in block.earlier():
            own = earlier.tokens
            if sign := tokens.find(own, ("=", ":=")):
                targets = tokens.split(own[:sign], [":"])[:1] or [[]]
                for name in tokens.names(targets[0]) - _DECLARING - {"self", "this"}:
                    values[name] = own[sign + 1 :]
    return values


def _with_sources(statement: Statement, used: Tokens) -> list[Token]:
    values = _assignments(statement)
    found = list(used)
    for token in found:  # which grows
        found += values.pop(token.word, ())
    return found


def _written_out(statement: Statement, side: Tokens) -> tuple[str, ...]:
    words = tokens.words(side)
    if words[1:2] == (":=",) and words[0] == words[-1]:  # Go's `if got := f(); got != want`
        words = words[2:-1]
    if len(words) == 1:
        words = tokens.words(_assignments(statement).get(words[0], side))
    return tuple(word for word in words if word not in ("await", "...", "{", "}", "[", "]", "*"))
