"""The policy in .claude/guard.json."""

from __future__ import annotations

import json

from agent_kit import last_good
from agent_kit.project import POLICY, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, TypedDict

    from agent_kit.guard.paths import Scope
    from agent_kit.last_good import JsonObject
    from agent_kit.rules.rule import RuleFields, RuleSettings

    TestScope = Literal["auto", "all", "changed", "off"]

    class SuiteSetting(TypedDict):
        folder: str
        command: str

    Settings = TypedDict(
        "Settings",
        {
            "$schema": str,
            "protected": list[str],
            "allowed": list[str],
            "test_command": "str | None",
            "suites": list[SuiteSetting],
            "checks": "list[str | SuiteSetting]",
            "test_scope": TestScope,
            "test_timeout_seconds": int,
            "max_lanes": int,
            "context_warn_tokens": int,
            "context_wrap_tokens": int,
            "packs": list[str],
            "rules": list[RuleFields],
            "approved": list[str],
        },
    )

DEFAULTS: Settings = {
    "$schema": "",
    "protected": ["data/"],
    "allowed": [],
    "test_command": "",
    "suites": [],
    "checks": [],
    "test_scope": "auto",
    "test_timeout_seconds": 40,
    "max_lanes": 3,
    "context_warn_tokens": 150_000,
    "context_wrap_tokens": 300_000,
    "packs": ["commands", "secrets", "tests"],
    "rules": [],
    "approved": [],
}
TEST_SCOPES: tuple[TestScope, ...] = ("auto", "all", "changed", "off")
MAX_TEST_SECONDS = 540  # the client gives the hook 600, and says nothing if it takes longer


class Config:
    """The settings in force. While the file is broken, `error` says how."""

    def __init__(self, project: Project) -> None:
        values, error = last_good.load(project, POLICY, lambda values: _validate(project, values))
        settings = _with_defaults(values)
        self.error = error
        self.protected = settings["protected"]
        self.allowed = settings["allowed"]
        self.test_command = settings["test_command"] or ""
        self.suites = settings["suites"]
        self.checks = list(map(_with_folder, settings["checks"]))
        self.test_scope: TestScope = settings["test_scope"]
        self.test_seconds = settings["test_timeout_seconds"]
        self.rules = _rule_settings(settings)
        self.max_lanes = settings["max_lanes"]
        self.warn_tokens = settings["context_warn_tokens"]
        self.wrap_tokens = settings["context_wrap_tokens"]

    def scope(self, locked: dict[str, str]) -> Scope:
        """Return what the guard covers, given the locked tests."""
        return {"protected": self.protected, "allowed": self.allowed, "locked": sorted(locked)}


def scope_of(data: bytes | None) -> Scope:
    """Return the paths that some version of the file protects. A broken key has its default."""
    try:
        values = last_good.parse(data)
    except (ValueError, RecursionError):
        values = {}
    keys = [key for key in ("protected", "allowed") if key in values]
    settings = _with_defaults(
        {key: values[key] for key in keys if not _unmet_requirement(key, values[key])}
    )
    return {"protected": settings["protected"], "allowed": settings["allowed"], "locked": []}


def _with_defaults(values: JsonObject) -> Settings:
    """Complete values whose types have been checked."""
    merged: Any = {**DEFAULTS, **values}
    settings: Settings = merged
    return settings


def _with_folder(check: str | SuiteSetting) -> SuiteSetting:
    if isinstance(check, str):
        return {"folder": ".", "command": check}
    return check


def _rule_settings(settings: Settings) -> RuleSettings:
    return {
        "packs": settings["packs"],
        "rules": settings["rules"],
        "approved": settings["approved"],
    }


def _validate(project: Project, values: JsonObject) -> None:
    """Raise ValueError for the first setting that cannot be used."""
    for key, value in values.items():
        if key not in DEFAULTS:
            raise ValueError(f'"{key}" is not a setting ({_suggest_key(key)})')
        if requirement := _unmet_requirement(key, value):
            shown = json.dumps(value, ensure_ascii=False)[:80]
            raise ValueError(f'"{key}" must be {requirement}, not {shown}')
    rule_settings = _rule_settings(_with_defaults(values))
    if rule_settings != _rule_settings(DEFAULTS):
        from agent_kit.rules import packs

        packs.validate_settings(project, rule_settings)


def _suggest_key(key: str) -> str:
    from difflib import get_close_matches

    matches = get_close_matches(key.lower(), list(DEFAULTS), 1)
    if matches:
        return f'did you mean "{matches[0]}"?'
    return f"the keys are {', '.join(DEFAULTS)}"


def _unmet_requirement(key: str, value: Any) -> str:
    """Say what a setting's value should have been. Empty if it is right."""
    default = DEFAULTS.get(key)
    if key == "rules":
        if not _is_list_of(dict, value):
            return 'a list of rules, such as [{"id": "skip", "action": "warn"}]'
    elif key == "suites":
        if not _is_list_of(dict, value) or not all(map(_is_suite, value)):
            return 'a list such as [{"folder": "web", "command": "npm test"}], in the project'
    elif key == "checks":
        if not isinstance(value, list) or not all(map(_is_check, value)):
            return 'a list such as ["ruff check", {"folder": "web", "command": "tsc"}]'
    elif key in ("packs", "approved"):
        if not _is_list_of(str, value):
            return "a list of names"
    elif isinstance(default, list):
        if not _is_list_of(str, value) or not all(path.strip() for path in value):
            return 'a list of paths, such as ["data/"]'
        if any(map(_leaves_project, value)):
            return "paths from the project's root"
    elif isinstance(default, int):
        if type(value) is not int or value < 1:  # to isinstance, true is a number
            return "a whole number above 0"
        if key == "test_timeout_seconds" and value > MAX_TEST_SECONDS:
            return f"at most {MAX_TEST_SECONDS}"
    elif key == "test_scope":
        if value not in TEST_SCOPES:
            return "one of " + ", ".join(TEST_SCOPES)
    elif value is not None and not isinstance(value, str):
        return "text in quotes"
    return ""


def _is_list_of(item_type: type, value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, item_type) for item in value)


def _is_check(entry: object) -> bool:
    if isinstance(entry, str):
        return bool(entry.strip())
    return isinstance(entry, dict) and _is_suite(entry)


def _is_suite(fields: JsonObject) -> bool:
    folder = fields.get("folder")
    command = fields.get("command")
    if len(fields) != 2 or not isinstance(folder, str) or not isinstance(command, str):
        return False
    is_absolute = folder.startswith(("/", "\\")) or ":" in folder
    return bool(command.strip()) and not is_absolute and not _leaves_project(folder)


def _leaves_project(path: str) -> bool:
    return path.startswith("~") or ".." in path.replace("\\", "/").split("/")
