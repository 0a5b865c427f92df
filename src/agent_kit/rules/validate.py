"""Name what is wrong with the rules that a policy chooses or defines."""

from __future__ import annotations

import re

from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.rules import book

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CHOICES = {
    "on": ("command", "message", "read", "write", "delete", "text", "change", "question"),
    "action": ("deny", "ask", "warn", "off"),
}
PATTERNS = ("pattern", "unless", "placeholder")
TEXTS = ("id", "reason", "instead", "operation", *PATTERNS)
LISTS = ("programs", "branches", "files", "except", "hints", "places", "needs")
FLAGS = ("secret", "removed", "added", "same_keys")
_REPEATED_REPEAT = r"\((?:\?:)?(?:\\.|\[[^]]*\]|[^()\\])[+*]\)[+*]"


def policy(project: Project, values: dict[str, Any]) -> None:
    """Raises ValueError."""
    try:
        chosen = [rule for name in values["packs"] for rule in book.pack(project, name)]
        shipped = {
            rule["id"]: rule for name in book.names(project) for rule in book.pack(project, name)
        }
    except (KitError, KeyError, TypeError) as error:
        raise ValueError(str(error).rstrip(".")) from None
    own = [{**shipped.get(str(rule.get("id")), {}), **rule} for rule in values["rules"]]
    for rule in chosen + own:
        if fault := _fault(rule):
            raise ValueError(f'rule "{rule.get("id", "?")}": {fault}')
    operations = sorted(
        {rule["operation"] for rule in [*shipped.values(), *own] if "operation" in rule}
    )
    for name in values["approved"]:
        if name not in operations:
            raise ValueError(
                f'"approved" cannot hold "{name}"; choose from {", ".join(operations)}'
            )


def _fault(rule: dict[str, Any]) -> str:
    for key in ("id", "on", "reason"):
        if key not in rule:
            return f'"{key}" is missing'
    for key, value in rule.items():
        if key in CHOICES and value not in CHOICES[key]:
            return f'"{key}" must be one of {", ".join(CHOICES[key])}'
        items = value if key in LISTS and isinstance(value, list) else [value]
        if key in TEXTS + LISTS and not all(isinstance(item, str) for item in items):
            return f'"{key}" must be text'
        if key not in (*CHOICES, *TEXTS, *LISTS, *FLAGS, "examples"):
            return f'"{key}" is not a field of a rule'
        if key in PATTERNS and (fault := _pattern_fault(value)):
            return f'"{key}" {fault}'
    needed = {"text": "pattern", "read": "files", "write": "files", "delete": "places"}.get(
        rule["on"]
    )
    if rule["on"] == "command" and "programs" not in rule:
        needed = "pattern"
    return f'"{needed}" is missing' if needed and needed not in rule else ""


def _pattern_fault(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        return f"is not a regular expression ({error})"
    return (
        "repeats a repeat, as in (a+)+, which can take for ever"
        if re.search(_REPEATED_REPEAT, pattern)
        else ""
    )
