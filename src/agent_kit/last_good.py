"""Read a JSON file that people edit. While it is broken, its last good version holds."""

from __future__ import annotations

import json
import os

from agent_kit.files import read_bytes
from agent_kit.project import Project
from agent_kit.store import StateFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    JsonObject = dict[str, Any]


def load(
    project: Project, relative: str, validate: Callable[[JsonObject], None]
) -> tuple[JsonObject, str]:
    """Return the value in force, and the file's fault if it has one.

    `validate` raises ValueError for a value that cannot be used.
    """
    name = os.path.basename(relative).removesuffix(".json")
    copy: StateFile[JsonObject] = StateFile(f"good-{name}")
    last_good = copy.load(project)
    data = read_bytes(project.kit_file(relative))
    try:
        value = parse(data)
        if value == last_good:
            return value, ""
        validate(value)
    except (ValueError, RecursionError) as error:
        fault = f"{relative} cannot be used: {error}."
        if last_good and _is_valid(last_good, validate):
            return last_good, f"{fault} The last good version holds until it is fixed."
        return {}, f"{fault} The defaults hold until it is fixed."
    _save_if_possible(project, copy, value)
    return value, ""


def _save_if_possible(project: Project, file: StateFile[JsonObject], value: JsonObject) -> None:
    try:
        file.save(project, value)
    except OSError:
        return  # a full disk must not stop the guard from reading its policy


def _is_valid(value: JsonObject, validate: Callable[[JsonObject], None]) -> bool:
    try:
        validate(value)
    except ValueError:
        return False
    return True


def parse(data: bytes | None) -> JsonObject:
    """Read a file's bytes, or None for no file. Raise ValueError with what is wrong."""
    if data is None:
        return {}
    if b"\n<<<<<<< " in b"\n" + data:
        raise ValueError("it has merge conflict markers")
    try:
        value = json.loads(data, object_pairs_hook=_refuse_repeated_keys)
    except UnicodeDecodeError:
        raise ValueError("it is not saved as UTF-8") from None
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise ValueError("it is empty") from None
        hint = "JSON allows no comment, trailing comma, curly quote or single backslash"
        raise ValueError(f"line {error.lineno} is not valid JSON ({error.msg}; {hint})") from None
    if not isinstance(value, dict):
        raise ValueError("it must be an object in { }")
    return value


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> JsonObject:
    """Build an object. JSON would keep only the last, and drop a list of protected paths unseen."""
    members: JsonObject = {}
    for key, value in pairs:
        if members.setdefault(key, value) != value:
            raise ValueError(f'"{key}" is given twice')
    return members
