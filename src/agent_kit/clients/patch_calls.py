"""Read the patches that OpenAI's models write, in any client."""

from __future__ import annotations

import os
import re

from agent_kit.clients import Call, Edit
from agent_kit.project import absolute
from agent_kit.shell.apply_patch import changed_text, parse_sections


def read(call_id: str, patch: str, cwd: str) -> list[Call]:
    """Return a call for each file in a patch."""
    calls = []
    for verb, path, lines in parse_sections(patch):
        call = Call(call_id, paths=(os.path.normpath(absolute(cwd, path)),))
        if verb == "Add":
            call.content = changed_text(lines, "+")
        elif verb == "Update":
            call.edits += _edits(lines)
        calls.append(call)
    return calls


def _edits(lines: list[str]) -> list[Edit]:
    """Read an update. Context is matched loosely, so an edit can also do without it."""
    # An empty line is context whose space was trimmed, and a hunk's heading is a line above it.
    section = "".join(f"{line or ' '}\n" for line in lines)
    section = re.sub(r"(?m)^@@ (?=.*\n[-+])", "@@\n ", section)
    edits = []
    for match in re.finditer(r"(?m)((?:^ .*\n)*)((?:^[-+].*\n)+)(?=((?:^ .*\n)*))", section):
        changed = match[2].split("\n")
        edit = Edit(changed_text(changed, "-"), changed_text(changed, "+"))
        edit.above = re.sub(r"(?m)^ ", "", match[1])
        edit.below = re.sub(r"(?m)^ ", "", match[3])
        edits.append(edit)
    return edits
