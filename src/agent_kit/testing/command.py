"""The project's test command: the configured one, or else the one its files suggest."""

from __future__ import annotations

import glob
import json
import os
import re
from itertools import islice

from agent_kit import builtin
from agent_kit.files import read_text
from agent_kit.project import Project

NOT_FOUND = "no test command was found. Add a test, or set test_command in .claude/guard.json"


def find(project: Project, configured: str) -> str:
    if configured.strip():
        return configured.strip()

    def holds(pattern: str, wanted: str) -> bool:
        globs = (glob.iglob(f"{glob.escape(project.root)}/{part}") for part in pattern.split())
        paths = (path for each in globs for path in islice(each, 20))
        return any(not wanted or re.search(wanted, read_text(path)) for path in paths)

    for row in json.loads(builtin.read(project, "stacks.json") or "[]"):
        needs, bars = row["when"].items(), row.get("unless", {}).items()
        if all(holds(*need) for need in needs) and not any(holds(*bar) for bar in bars):
            return str(row["test"])
    return ""


def script_behind(command: str, root: str) -> tuple[str, str]:
    """For `npm test` and the like, the script, where the runner can be seen, and its `post`."""
    manager, quiet = r"(?:npm|pnpm|yarn|bun(?= run))(?: run)?", r"(?: -s| --silent)?"
    match = re.fullmatch(rf"{manager}{quiet} ([\w:-]+){quiet}(?: --( .*))?", command)
    try:
        scripts = json.loads(read_text(os.path.join(root, "package.json")))["scripts"]
        steps = (
            [scripts.get(f"pre{match[1]}"), scripts[match[1]] + (match[2] or "")] if match else []
        )
        post = scripts.get(f"post{match[1]}") if match else ""
    except (ValueError, KeyError, TypeError):
        return "", ""
    return " && ".join(filter(None, steps)), post or ""
