"""Tell the kit's commands and agents from a person's own of the same name.

Where a name is taken, the installer gives the kit's another, with a prefix.
"""

from __future__ import annotations

import os
import re

from agent_kit.files import read_text
from agent_kit.project import Project

PREFIX = "kit-"
# What the template answers to. A team's own workflow is started by any project skill of its name.
COMMANDS = (
    "change",
    "checkin",
    "critique",
    "feature",
    "fix",
    "harden",
    "kit",
    "next",
    "onboard",
    "perf",
    "refactor",
    "ship",
    "step",
    "unlock",
)
AGENTS = ("builder", "explorer", "reviewer")
_HANDS_OVER = r"(?i)kit['\u2019]s\s+note"


def command_meant(project: Project, typed: str, skill_file: str) -> str:
    """Return the command that a typed skill stands for. Empty if it is the person's own.

    `skill_file` is what the client expanded. It is empty where that can only be the kit's.
    """
    name = typed.removeprefix(PREFIX)
    if not skill_file or re.search(_HANDS_OVER, read_text(project.kit_file(skill_file))):
        has_own_workflow = os.path.isfile(project.kit_file(f".claude/kit/workflows/{typed}.md"))
        return typed if has_own_workflow else name
    is_personal = os.path.isabs(skill_file)
    if name in COMMANDS or is_personal:
        return ""
    return typed


def explained(project: Project, text: str) -> str:
    return f"{text}\n{explain(project, text)}".rstrip()


def explain(project: Project, text: str) -> str:
    """Say what the commands and agents in a message are called here. Empty if just the same."""
    sentences = []
    for name in COMMANDS:
        skill = f".claude/skills/{PREFIX}{name}"
        is_named = f"/{name}" in text and re.search(rf"(?<![\w/.-])/{name}(?![\w/-])", text)
        if is_named and os.path.isdir(project.kit_file(skill)):
            sentences.append(f"Here the kit's /{name} is typed /{PREFIX}{name}.")
    for name in AGENTS:
        agent = f".claude/agents/{PREFIX}{name}.md"
        if f"`{name}`" in text and os.path.isfile(project.kit_file(agent)):
            sentences.append(f"Here the kit's `{name}` agent is `{PREFIX}{name}`.")
    return " ".join(sentences)
