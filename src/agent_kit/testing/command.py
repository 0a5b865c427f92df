"""The project's test command: the configured one, or else the one its files suggest."""

from __future__ import annotations

import glob
import json
import re
from itertools import islice

from agent_kit import builtin
from agent_kit.files import read_text
from agent_kit.project import Project

NOT_FOUND = "no test command was found. Add a test, or set test_command in .claude/guard.json"
MAX_FILES_PER_GLOB = 20


def find(project: Project, configured: str) -> str:
    """Return the test command. It is empty if none is configured and no stack fits."""
    if configured.strip():
        return configured.strip()
    for stack in json.loads(builtin.read(project, "stacks.json") or "[]"):
        if _fits(project, stack["when"], stack.get("unless", {})):
            return str(stack["test"])
    return ""


def _fits(project: Project, required: dict[str, str], forbidden: dict[str, str]) -> bool:
    if not all(has_file(project, globs, pattern) for globs, pattern in required.items()):
        return False
    return not any(has_file(project, globs, pattern) for globs, pattern in forbidden.items())


def has_file(project: Project, globs: str, pattern: str) -> bool:
    """Tell whether one of the globs, between spaces, finds a file whose text has the pattern."""
    for name in globs.split():
        for path in islice(glob.iglob(f"{glob.escape(project.root)}/{name}"), MAX_FILES_PER_GLOB):
            if not pattern or re.search(pattern, read_text(path)):
                return True
    return False
