"""The policy in .claude/guard.json."""

from __future__ import annotations

import json

from agent_kit import last_good
from agent_kit.project import POLICY, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agent_kit.guard.paths import Scope

DEFAULTS: dict[str, Any] = {
    "$schema": "",
    "protected": ["data/"],
    "allowed": [],
    "test_command": "",
    "test_scope": "auto",
    "test_timeout_seconds": 40,
    "max_lanes": 3,
    "context_warn_tokens": 150_000,
    "context_wrap_tokens": 300_000,
    "packs": ["commands", "secrets", "tests"],
    "rules": [],
    "approved": [],
}
_OF_RULES = ("packs", "rules", "approved")
SCOPES = ("auto", "all", "changed", "off")
MAX_TEST_SECONDS = 540  # the client gives the hook 600, and says nothing if it takes longer


class Config:
    def __init__(self, project: Project) -> None:
        own, self.error = last_good.load(project, POLICY, lambda values: _check(project, values))
        values = {**DEFAULTS, **own}
        self.protected: list[str] = values["protected"]
        self.allowed: list[str] = values["allowed"]
        self.test_command: str = values["test_command"] or ""
        self.test_scope: str = values["test_scope"]
        self.test_seconds: int = values["test_timeout_seconds"]
        self.rules = {key: values[key] for key in _OF_RULES}
        self.max_lanes: int = values["max_lanes"]
        self.warn_tokens: int = values["context_warn_tokens"]
        self.wrap_tokens: int = values["context_wrap_tokens"]

    def scope(self, locked: dict[str, str]) -> Scope:
        """What the guard covers."""
        return {"protected": self.protected, "allowed": self.allowed, "locked": sorted(locked)}


def _check(project: Project, values: dict[str, Any]) -> None:
    for key, value in values.items():
        if key not in DEFAULTS:
            from difflib import get_close_matches

            close = get_close_matches(key.lower(), DEFAULTS, 1)
            hint = f'did you mean "{close[0]}"?' if close else f"the keys are {', '.join(DEFAULTS)}"
            raise ValueError(f'"{key}" is not a setting ({hint})')
        if wanted := _fault(key, value):
            raise ValueError(
                f'"{key}" must be {wanted}, not {json.dumps(value, ensure_ascii=False)[:80]}'
            )
    if any(values.get(key, DEFAULTS[key]) != DEFAULTS[key] for key in _OF_RULES):
        from agent_kit.rules import validate

        validate.policy(project, {**DEFAULTS, **values})


def _fault(key: str, value: Any) -> str:
    """What the value should have been, if it is wrong."""
    kind = type(DEFAULTS[key])
    if key == "rules":
        if type(value) is not list or not all(type(item) is dict for item in value):
            return 'a list of rules, such as [{"id": "skip", "action": "warn"}]'
    elif key in ("packs", "approved"):
        if type(value) is not list or not all(type(item) is str for item in value):
            return "a list of names"
    elif kind is list:
        if type(value) is not list or not all(type(item) is str and item.strip() for item in value):
            return 'a list of paths, such as ["data/"]'
        if any(".." in item.replace("\\", "/").split("/") or item[0] == "~" for item in value):
            return "paths from the project's root"
    elif kind is int:
        if type(value) is not int or value < 1:
            return "a whole number above 0"
        if key == "test_timeout_seconds" and value > MAX_TEST_SECONDS:
            return f"at most {MAX_TEST_SECONDS}"
    elif key == "test_scope":
        if value not in SCOPES:
            return "one of " + ", ".join(SCOPES)
    elif value is not None and type(value) is not str:
        return "text in quotes"
    return ""
