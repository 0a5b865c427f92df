"""Compare the keys of JSON files that should agree, such as translations."""

from __future__ import annotations

import json
import os

from agent_kit.files import read_text
from agent_kit.rules.rule import Rule


def first_difference(rule: Rule, root: str, name: str) -> str:
    """Name a sibling of a JSON file whose keys differ, with a few of them. Empty if none does."""
    siblings = [sibling for sibling in _siblings(root, name) if rule.covers(sibling)]
    keys = _read_keys(root, name)
    if keys is None or name not in siblings:
        return ""
    for sibling in siblings:
        sibling_keys = _read_keys(root, sibling)
        if sibling_keys is not None and sibling_keys != keys:
            examples = sorted(sibling_keys ^ keys)[:3]
            return f"{name} and {sibling} ({', '.join(examples)})"
    return ""


def _siblings(root: str, name: str) -> list[str]:
    """List a file for each language: in the same folder, or of the same name in one each."""
    folder, file_name = os.path.split(name)
    parent, folder_name = os.path.split(folder)
    is_language_folder = len(folder_name.split("-")[0]) == 2  # as in da or pt-BR
    if is_language_folder and parent:
        languages = sorted(os.listdir(os.path.join(root, parent)))
        return [f"{parent}/{language}/{file_name}" for language in languages]
    file_names = sorted(os.listdir(os.path.join(root, folder)))
    return [f"{folder}/{sibling}".lstrip("/") for sibling in file_names]


def _read_keys(root: str, name: str) -> set[str] | None:
    """Return a file's keys, or None if it is not JSON."""
    try:
        return _dotted_keys(json.loads(read_text(os.path.join(root, name))))
    except (ValueError, RecursionError):
        return None


def _dotted_keys(value: object) -> set[str]:
    """Return the path to each innermost value, such as menu.open."""
    if not isinstance(value, dict):
        return set()
    keys = set()
    for key, item in value.items():
        for inner_key in _dotted_keys(item) or {""}:
            keys.add(f"{key}.{inner_key}".rstrip("."))
    return keys
