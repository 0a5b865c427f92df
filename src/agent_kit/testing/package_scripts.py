"""Read what a script of package.json runs."""

from __future__ import annotations

import json
import os
import re

from agent_kit.files import read_text

_MANAGER = r"(?:npm|pnpm|yarn|bun(?= run))(?: run)?"
_SILENT = r"(?: -s| --silent)?"
_SCRIPT_CALL = rf"{_MANAGER}{_SILENT} (?P<name>[\w:-]+){_SILENT}(?: --(?P<arguments> .*))?"


class PackageScript:
    """What a script of package.json runs."""

    def __init__(self, text: str, post: str) -> None:
        self.text = text  # its `pre` script and itself, with the caller's arguments
        self.post = post  # its `post` script, if any


def package_script(command: str, root: str) -> PackageScript | None:
    """Return the script behind `npm test` and the like, where the runner can be seen."""
    call = re.fullmatch(_SCRIPT_CALL, command)
    if not call:
        return None
    name = call["name"]
    try:
        scripts = json.loads(read_text(os.path.join(root, "package.json")))["scripts"]
        main_script = scripts[name] + (call["arguments"] or "")
    except (ValueError, KeyError, TypeError):
        return None
    steps = [step for step in (scripts.get(f"pre{name}"), main_script) if step]
    if not steps:
        return None
    return PackageScript(" && ".join(steps), scripts.get(f"post{name}") or "")
