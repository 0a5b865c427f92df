"""Add a path to those that the policy protects, and keep every other byte of the file."""

from __future__ import annotations

import json
import os
import re

from agent_kit.config import Config
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_project_file
from agent_kit.journal import sweep, watch
from agent_kit.journal.state import WATCH
from agent_kit.project import POLICY, Project


def typed_path(project: Project, typed: str) -> str:
    """Return what was typed as the policy would hold it. Empty if it is words, and not a path."""
    text = typed.strip("\"'@").replace("\\", "/")
    path = project.path(text)
    is_future_folder = text.endswith("/") and " " not in text
    if not text or not (is_future_folder or os.path.exists(path)):
        return ""
    name = project.relative(path)
    if name == "." or name.split("/")[0] == "..":
        raise KitError(f"{typed} is not a path inside the project.")
    return name if os.path.isfile(path) else f"{name}/"


def protect(project: Project, path: str) -> str:
    config = Config(project)
    if config.error:
        raise KitError(config.error)
    if path not in config.protected:
        with WATCH.locked(project) as state:
            sweep.catch_up(project, state)
            if POLICY in watch.unresolved(state):  # writing on top would accept that edit unseen
                raise KitError(f"A command changed {POLICY}. Restore it, or type /unlock.")
            data = read_bytes(project.kit_file(POLICY)) or b"{}"
            file = os.path.realpath(project.path(POLICY))
            os.makedirs(os.path.dirname(file), exist_ok=True)  # the plugin needs no such folder
            write_project_file(file, _with_path(data, path, config.protected))
            sweep.catch_up(project, state, expected=[POLICY])
    return f"The agent can read {path} but not change it. That is saved in {POLICY}."


def _with_path(data: bytes, path: str, protected: list[str]) -> bytes:
    if b"\0" in data:
        raise KitError(f"{POLICY} is not saved as UTF-8. Add the path to it by hand.")
    if opening := re.search(rb'"protected"\s*:\s*\[', data):
        position = opening.end()
        addition = json.dumps(path, ensure_ascii=False)
        has_more = bool(protected)
    else:
        position = data.index(b"{") + 1
        addition = f'"protected": {json.dumps([path, *protected], ensure_ascii=False)}'
        has_more = b'"' in data
    if has_more:
        addition += ", "
    return data[:position] + addition.encode() + data[position:]
