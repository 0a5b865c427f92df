"""What one assertion says, and how much that is."""

from __future__ import annotations

import re
from enum import IntEnum

from agent_kit.verify.code import tokens
from agent_kit.verify.code.statements import Statement
from agent_kit.verify.code.tokens import Tokens


class Strength(IntEnum):
    NOTHING = 0  # it holds whatever the code does
    WEAK = 1  # there is a value, of some type
    PARTIAL = 2  # a bound, a part or a length
    EXACT = 3


_ASSERTING = (
    r"(?:debug_|prop_)?assert\w*|expect|refute\w*|should\w*|(?:must|wont)_\w+|raises|warns"
    r"|Assert|Expect|expectException\w*|expectTypeOf"
)
# AVA's and tape's `t.is`, testify's `require.Equal`, and node:assert's functions by themselves.
_CHECKER = (
    r"(?i)is|not|ok|notOk|true|false|truthy|falsy|like|regex|snapshot|same|match|(?:no)?error\w*"
    r"|(?:not|deep|strict|loose)*(?:equals?|same)|(?:not|doesNot)?(?:throws?|rejects?)\w*"
    r"|(?:not)?(?:nil|empty|contains|len|zero|panics)|greater\w*|less\w*|inDelta|elementsMatch"
)
_CHECKER_OBJECTS = ("t", "st", "tap", "require", "s", "suite")
_BARE_CHECKER = r"ok|throws|rejects|(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]qual"
_FAILING = {"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow", "fail", "panic"}
_OF_A_CONDITION = r"(?:debug_)?assert|ok|(?:assert_?)?true|truthy"
_RAISING = r"raise|throw|reject|panic|warns|exception"
_WEAK = (
    r"truthy|defined|not_?(?:null|none|nil|empty)|instance|typeof|not(?:strict|deep|_)*equal|_ne$"
    r"|isnot|notin|called$|exist"
)
_PARTIAL = (
    r"contain|include|match(?!.*snapshot)|greater|less|above|below|least|most|len(?:gth\w*)?$"
    r"|assertin$|regex|property|subset|like"
)
_TYPE_WORDS = {"isinstance", "instanceof", "typeof", "type", "isArray", "callable", "hasattr"}
_PART_WORDS = {"len", "length"}
_WILDCARD = r"expect \. (?:any|\w+Containing|stringMatching)|\bANY\b|mock \. Anything"
_EQUAL = ("==", "===", "is")
_UNEQUAL = ("!=", "!==")
_BOUNDS = ("<", "<=", ">", ">=")
_TRUE = ("True", "true", "1")


class Claim:
    """That `subject` stands in some relation to `expected`, which may be nothing."""

    def __init__(self, subject: Tokens, relation: str, expected: Tokens, strength: Strength):
        if tokens.is_constant(subject) and expected and relation not in (*_BOUNDS, "in"):
            subject, expected = expected, subject
        self.subject = subject
        self.relation = relation  # an operator, or a matcher's name in small letters
        self.expected = expected
        self.strength = min(strength, _most_that_it_shows([*subject, *expected]))
        is_whole = expected or relation == "true"  # or it is a helper that knows its subject
        if is_whole and tokens.is_constant([*subject, *expected]) and not self.is_about_an_error():
            self.strength = Strength.NOTHING

    def is_about_an_error(self) -> bool:
        return bool(re.search(_RAISING, self.relation))


def of(statement: Statement) -> list[Claim]:
    """Return what a statement asserts. Nothing if it is no assertion."""
    own = statement.tokens
    if statement.is_expression or statement.first in ("def", "@", "import", "from", "use"):
        return []
    if statement.first == "assert" and not _is_one_call(own):
        return _of_assert_statement(own[1:])
    if statement.first in ("if", "else", "elif") and any(map(is_failure, statement.children)):
        return _of_failing_condition(own)
    start = _start_of_assertion(own)
    if start is None:
        return []
    return _of_call(own[start:])


def is_failure(statement: Statement) -> bool:
    """Tell whether a statement fails the test, as `t.Errorf(...)` does."""
    if statement.first in ("raise", "throw"):
        return True
    outside = [token.word for _, token in tokens.outside_brackets(statement.tokens)]
    return not _FAILING.isdisjoint(outside[:3]) and "=" not in outside


def _is_one_call(own: Tokens) -> bool:
    """Tell `assert.ok(x)` and `assert(x)` from Python's statement."""
    return len(own) > 1 and own[1].start == own[0].end and own[1].word in (".", "!", "(")


def _of_assert_statement(rest: Tokens) -> list[Claim]:
    condition = tokens.unwrapped(next(iter(tokens.split(rest, [","])), []))
    if len(tokens.split(condition, [","])) > 1:  # a tuple, which is always true
        return [Claim(condition, "", [], Strength.NOTHING)]
    return _of_condition(condition)


def _of_condition(condition: Tokens) -> list[Claim]:
    condition = tokens.unwrapped(condition)
    if len(alternatives := tokens.split(condition, ("or", "||"))) > 1:
        is_always_true = any(tokens.words(part)[0] in _TRUE for part in alternatives)
        return [Claim(condition, "or", [], Strength.NOTHING if is_always_true else Strength.WEAK)]
    if len(parts := tokens.split(condition, ("and", "&&"))) > 1:
        return [claim for part in parts for claim in _of_condition(part)]
    index = tokens.find(condition, (*_EQUAL, *_UNEQUAL, *_BOUNDS, "in"))
    if not index:
        is_exact = any(re.search("(?i)equal|isclose|allclose", name) for name in _calls(condition))
        has_part = bool(tokens.literals(condition)) and "." in tokens.words(condition)
        strength = Strength.PARTIAL if has_part and _tests_a_part(condition) else Strength.WEAK
        return [Claim(condition, "true", [], Strength.EXACT if is_exact else strength)]
    subject = condition[:index]
    relation = condition[index].word
    expected = condition[index + 1 :]
    is_negated = "not" in (*tokens.words(subject[-1:]), *tokens.words(expected[:1]))
    if is_negated or relation in _UNEQUAL:
        return [Claim(subject, "!=", expected, Strength.WEAK)]
    if relation in _EQUAL:
        return [Claim(subject, "==", expected, Strength.EXACT)]
    return [Claim(subject, relation, expected, Strength.PARTIAL)]


def _calls(condition: Tokens) -> list[str]:
    return tokens.called([token for _, token in tokens.outside_brackets(condition)])


def _tests_a_part(condition: Tokens) -> bool:
    pattern = r"(?i)(?:starts|ends)_?with|includes|contains|match|search|test|has(?:pre|suf)fix"
    return any(re.fullmatch(pattern, name) for name in _calls(condition))


def _of_failing_condition(own: Tokens) -> list[Claim]:
    """Read `if got != want { t.Errorf(...) }`, which claims the opposite of its condition."""
    heading = [token for token in own if token.word not in ("if", "elif", "else", "{}", ":")]
    if not heading:
        return []
    *setting_up, condition = tokens.split(heading, [";"]) or [heading]
    claims = []
    for part in tokens.split(tokens.unwrapped(condition), ("or", "||")):
        needs = tokens.split(part, ("and", "&&"))
        if any(tokens.words(need) in (("false",), ("False",)) for need in needs):
            claims.append(Claim(part, "", [], Strength.NOTHING))
            continue
        for claim in _of_condition(part[part[0].word in ("!", "not") :])[:1]:
            if claim.relation in ("==", "!="):
                claim.relation = "==" if claim.relation == "!=" else "!="
                claim.strength = Strength.EXACT if claim.relation == "==" else Strength.WEAK
            elif claim.relation in _BOUNDS:
                claim.relation = ">" if "<" in claim.relation else "<"
            claim.subject = [*(token for step in setting_up for token in step), *claim.subject]
            claim.strength = min(claim.strength, _most_that_it_shows(part))
            if len(needs) > 1:
                claim.strength = min(claim.strength, Strength.PARTIAL)
            claims.append(claim)
    return claims


def _start_of_assertion(own: Tokens) -> int | None:
    for index, token in enumerate(own[:-1]):
        if token.kind != "name" or own[index + 1].word in ("=", ",", ")", ":"):
            continue
        owner = own[index - 2].word if index > 1 and own[index - 1].word == "." else ""
        is_unwrapping = token.word == "expect" and owner not in ("", "chai", "t")  # as Rust's is
        if re.fullmatch(_ASSERTING, token.word) and not is_unwrapping:
            is_chained = token.word.startswith(("should", "must", "wont"))
            if not is_chained or owner:
                return 0 if is_chained else index
        if own[index + 1].word == "(" and _is_checker(owner, token.word):
            return index
    return None


def _is_checker(owner: str, name: str) -> bool:
    if not owner:
        return bool(re.fullmatch(_BARE_CHECKER, name))
    is_failing = owner == "t" and name in _FAILING
    return owner in _CHECKER_OBJECTS and bool(re.fullmatch(_CHECKER, name)) and not is_failing


def _of_call(call: Tokens) -> list[Claim]:
    """Read `assertEqual(a, b)` or `expect(a).not.toBe(b)`."""
    outside = list(tokens.outside_brackets(call))
    lists = [tokens.inside(call, index) for index, token in outside if token.word == "("]
    chain = [token.word for _, token in outside if token.kind == "name"]
    if "as" in chain:
        chain = chain[: chain.index("as")]
    if chain[-1] in ("assertions", "hasAssertions"):  # which only counts the others
        return []
    if not lists or call[1].word not in ("(", ".", "!", "::", "<"):  # Ruby needs no brackets
        lists = [call[1:]]
        chain = chain[:1]
    matcher = chain[-1].lower()
    if chain[0] == "expect" and call[1].word == "(":
        if len(chain) == 1 or re.fullmatch(r"to[A-Z]\w+", call[-1].word):  # it is never called
            return [Claim(lists[0], "", [], Strength.NOTHING)]
        subject = lists[0]
        expected = lists[-1] if len(lists) > 1 else []
        if matcher in ("tobe", "toequal") and tokens.words(expected) == ("true",):
            return _of_condition(subject)
    else:
        arguments = lists[0][2:] if tokens.words(lists[0][:3])[:2] == ("t", ",") else lists[0]
        subject, *rest = tokens.split(arguments, [","]) or [[]]
        if re.fullmatch(_OF_A_CONDITION, matcher):
            return _of_condition(subject)
        expected = arguments[len(subject) + 1 :] if rest else []
    strength = _strength_of(matcher, [*subject, *expected], expected)
    if "not" in chain and strength == Strength.EXACT:
        return [Claim(subject, "!=", expected, Strength.WEAK)]
    return [Claim(subject, matcher, expected, strength)]


def _strength_of(matcher: str, arguments: Tokens, expected: Tokens) -> Strength:
    if re.search(_RAISING, matcher):
        is_about_a_class = re.search("raises|warns|exception", matcher)
        error = tokens.names(arguments if is_about_a_class else expected)
        is_any_error = not error and not expected
        if is_any_error or not error.isdisjoint(("Exception", "BaseException")):
            return Strength.WEAK
        return Strength.EXACT
    if re.search(_WEAK, matcher):
        return Strength.WEAK
    if re.search(_PARTIAL, matcher):
        return Strength.PARTIAL
    return Strength.EXACT


def _most_that_it_shows(compared: Tokens) -> Strength:
    """An exact comparison of a type or a length says little about the value."""
    outside = [token for _, token in tokens.outside_brackets(compared)]
    if _TYPE_WORDS.intersection(tokens.called(outside)) or "typeof" in tokens.names(outside):
        return Strength.WEAK
    has_wildcard = re.search(_WILDCARD, " ".join(tokens.words(compared)))
    if has_wildcard or _PART_WORDS.intersection(tokens.names(outside)):
        return Strength.PARTIAL
    return Strength.EXACT
