"""Read what the scripts of package.json and composer.json run."""

from __future__ import annotations

import json
import os
import re

from agent_kit.files import read_text
from agent_kit.shell.split import split_commands

MAX_DEPTH = 5  # scripts may call each other in a circle

_MANAGER = r"(?:npm|pnpm|yarn|composer|bun(?= run))(?: run| run-script)?"
_SILENT = r"(?: -s| --silent)?"
_SCRIPT_CALL = (
    rf"(?P<variables>(?:\w+=\S* +)*){_MANAGER}{_SILENT} (?P<name>\w[\w:.-]*){_SILENT}"
    r"(?: --(?P<arguments> .*))?"
)
_SEVERAL_CALLS = r"(?:npm-run-all|run-s)((?: \w[\w:.-]*)+)"


def expand(command: str, folder: str, depth: int = 0) -> str:
    """Return the command with each call of a script replaced by all that the call runs."""
    if depth >= MAX_DEPTH:
        return command
    pieces = []
    position = 0
    for step in split_commands(command) or ():
        if len(step.words) == 2 and step.argv[0] == "cd":
            folder = os.path.join(folder, step.argv[1])
        if script := _script_behind(command[step.start : step.end], folder):
            pieces.append(command[position : step.start])
            pieces.append(expand(script, folder, depth + 1))
            position = step.end
    return "".join(pieces) + command[position:]


def _script_behind(step: str, folder: str) -> str:
    """Return the script that a command calls, between its `pre` and `post` scripts."""
    if calls := re.fullmatch(_SEVERAL_CALLS, step):
        return " && ".join(f"npm run {name}" for name in calls[1].split())
    call = re.fullmatch(_SCRIPT_CALL, step)
    if not call:
        return ""
    manifest = "package.json"
    if step[call.end("variables") :].startswith("composer"):
        manifest = "composer.json"
    name = call["name"]
    try:
        scripts = json.loads(read_text(os.path.join(folder, manifest)))["scripts"]
        main_script = call["variables"] + scripts[name] + (call["arguments"] or "")
        steps = [scripts.get(f"pre{name}"), main_script, scripts.get(f"post{name}")]
        return " && ".join(filter(None, steps))
    except (ValueError, KeyError, TypeError):
        return ""
