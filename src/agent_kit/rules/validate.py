"""Name what is wrong with a rule. The fields here are also listed in guard.schema.json."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from agent_kit.rules.rule import Action, Effect, ListField, PatternField, RuleFields, Subject

    Unchecked = Mapping[str, Any]

SUBJECTS: tuple[Subject, ...] = (
    "command",
    "message",
    "read",
    "write",
    "delete",
    "text",
    "change",
    "question",
)
ACTIONS: tuple[Action, ...] = ("deny", "ask", "warn", "off")
EFFECTS: tuple[Effect, ...] = ("wipes-data", "drops-commits", "overwrites-trunk")
CHOICES = {"on": SUBJECTS, "action": ACTIONS, "effect": EFFECTS}
PATTERN_FIELDS: tuple[PatternField, ...] = ("pattern", "unless", "placeholder")
TEXT_FIELDS = ("id", "reason", "instead", "operation", *PATTERN_FIELDS)
LIST_FIELDS: tuple[ListField, ...] = (
    "programs",
    "commands",
    "branches",
    "files",
    "except",
    "hints",
    "places",
    "needs",
)
FLAG_FIELDS = ("secret", "removed", "added", "same_keys", "existing_tests", "except_conditional")
FIELDS = (*CHOICES, *TEXT_FIELDS, *LIST_FIELDS, *FLAG_FIELDS, "examples")
# Without this field, a rule on that subject has nothing to look for.
_NEEDED_FIELD: dict[Subject, str] = {
    "command": "pattern",
    "text": "pattern",
    "read": "files",
    "write": "files",
    "delete": "places",
}
_REPEATED_REPEAT = r"\((?:\?:)?(?:\\.|\[[^]]*\]|[^()\\])[+*]\)[+*]"


def check_rule(rule: Unchecked) -> None:
    """Raise ValueError for the first fault in a rule."""
    _require(rule, "id", "on", "reason")
    for field in rule:
        if field not in FIELDS:
            raise _fault(rule, field, "is not a field of a rule")
        _check_type(rule, field)
        if field in PATTERN_FIELDS:
            _check_pattern(rule, field)
    _require_needed_field(rule)


def check_essentials(rule: Unchecked) -> None:
    """Raise ValueError if a rule could not be applied. It compiles nothing, so it suits a hook."""
    _require(rule, "id")
    _check_type(rule, "id")
    if rule.get("action") == "off":
        return
    _require(rule, "on", "reason")
    for field in rule:
        _check_type(rule, field)
    _require_needed_field(rule)


def check_approved(approved: list[str], rules: list[RuleFields]) -> None:
    """Raise ValueError if an approved operation is not that of any rule."""
    operations = sorted({rule["operation"] for rule in rules if "operation" in rule})
    for name in approved:
        if name not in operations:
            choices = ", ".join(operations)
            raise ValueError(f'"approved" cannot hold "{name}"; choose from {choices}')


def _require(rule: Unchecked, *fields: str) -> None:
    for field in fields:
        if field not in rule:
            raise _fault(rule, field, "is missing")


def _require_needed_field(rule: Unchecked) -> None:
    if rule["on"] == "command" and ("programs" in rule or "commands" in rule):
        return
    if rule["on"] in _NEEDED_FIELD:
        _require(rule, _NEEDED_FIELD[rule["on"]])


def _check_type(rule: Unchecked, field: str) -> None:
    value = rule[field]
    if field in CHOICES and value not in CHOICES[field]:
        raise _fault(rule, field, f"must be one of {', '.join(CHOICES[field])}")
    items = [value]
    if field in LIST_FIELDS and isinstance(value, list):
        items = value
    holds_text = field in TEXT_FIELDS or field in LIST_FIELDS
    if holds_text and not all(isinstance(item, str) for item in items):
        raise _fault(rule, field, "must be text")


def _check_pattern(rule: Unchecked, field: str) -> None:
    try:
        re.compile(rule[field])
    except (re.error, OverflowError) as error:
        raise _fault(rule, field, f"is not a regular expression ({error})") from None
    if re.search(_REPEATED_REPEAT, rule[field]):
        raise _fault(rule, field, "repeats a repeat, as in (a+)+, which can take for ever")


def _fault(rule: Unchecked, field: str, problem: str) -> ValueError:
    return ValueError(f'rule "{rule.get("id", "?")}": "{field}" {problem}')
