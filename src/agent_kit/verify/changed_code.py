"""The places in the product's functions where a change is, and a probe could go."""

from __future__ import annotations

import difflib
import re
from typing import NamedTuple

from agent_kit.testing import test_files
from agent_kit.verify import probes
from agent_kit.verify.code import tokens
from agent_kit.verify.code.outline import Definition, is_import
from agent_kit.verify.code.statements import Statement
from agent_kit.verify.outlines import Outlines

_BRANCHES = ("if", "elif", "elsif", "else", "while", "case", "except", "catch")
_GIVING_UP = r"raise|throw|panic|unreachable|todo|pass|\.\.\.|assert\w*|debug_assert\w*"
_LOGGING = r"(?:self \. |this \. )?_?(?i:log|logger|logging|console|warnings|slog) \."
_PASSING_ON_AN_ERROR = r"return (?:.* , )?(?:err|Err \(.*|(?:fmt|errors) \. \w+ \(.*)$"


class Spot(NamedTuple):
    """Changed code. It has run if the probe before `place` has."""

    function: Definition
    place: Statement
    is_arrow: bool = False  # `place` is a whole function with no block, and the probe goes in it


def spots(outlines: Outlines, is_strict: bool) -> list[Spot]:
    """Unless `is_strict`, code that was only moved, or only logs or raises, is left out."""
    found: list[Spot] = []
    for function in outlines.changed_functions:
        outline = function.outline
        if not probes.can_probe(outline) or test_files.is_config(outline.file):
            continue
        changed = _changed_statements(outlines, function, is_strict)
        if not function.statement.children:
            if changed and tokens.find(function.statement.tokens, ["=>"]):
                found.append(Spot(function, function.statement, is_arrow=True))
            continue
        places = []
        for statement in changed:
            if statement is not function.statement:
                places.append(probes.place_for(outline, statement))
            if statement.first in _BRANCHES or statement is function.statement:
                places.append(probes.place_inside(outline, statement))
        for place in dict.fromkeys(filter(None, places)):
            if is_strict or not _is_aside(place):
                found.append(Spot(function, place))
    return found


def _changed_statements(
    outlines: Outlines, function: Definition, is_strict: bool
) -> list[Statement]:
    earlier = outlines.earlier_version(function)
    own = [item for item in function.body if not is_import(item)]
    if not earlier:
        return [
            item for item in own or [function.statement] if is_strict or outlines.is_new_code(item)
        ]
    if _only_locals_differ(outlines.renamed(earlier.words), function.words):
        return []
    old_words = [outlines.renamed(statement.words) for statement in earlier.body]
    matcher = difflib.SequenceMatcher(None, old_words, [item.words for item in own], autojunk=False)
    changed: list[Statement] = []
    for step, _, _, start, end in matcher.get_opcodes():
        if step == "delete" and is_strict:  # what is left of it has to have run
            changed.append(own[start] if start < len(own) else function.statement)
        elif step != "equal":
            changed += [item for item in own[start:end] if is_strict or outlines.is_new_code(item)]
    has_new_defaults = tokens.literals(earlier.parameters) != tokens.literals(function.parameters)
    if has_new_defaults or not own:
        changed.append(function.statement)
    return changed


def _only_locals_differ(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """Tell whether variables were renamed, each to a name that the function did not have."""
    if len(old) != len(new):
        return False
    renames = {(was, now) for was, now in zip(old, new) if was != now}
    bound = {
        word
        for before, word, after in zip(old, old[1:], old[2:])
        if after in ("=", ":=", "in", "of", ":", "=>") and before != "."
    }
    bound.update(old[: old.index(")")] if ")" in old else ())
    is_one_to_one = len(renames) == len(dict(renames)) == len({now for _, now in renames})
    return is_one_to_one and all(
        was in bound and was.isidentifier() and was not in new and now not in old
        for was, now in renames
    )


def _is_aside(statement: Statement) -> bool:
    code = " ".join(statement.words)
    is_giving_up = re.fullmatch(_GIVING_UP, statement.first) or re.match(_PASSING_ON_AN_ERROR, code)
    return bool(is_giving_up or re.match(_LOGGING, code))
