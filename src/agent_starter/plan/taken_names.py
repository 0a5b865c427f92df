"""Give a command or an agent of the kit's a second name, where the user has one of the first."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from agent_starter import layout, text
from agent_starter.plan import user_files
from agent_starter.plan.changes import Plan
from agent_starter.plan.files import Transition

PREFIX = "kit-"  # the runtime knows its own by this too
_MAIN_FILE = re.compile(r"(\.\w+/skills/)([^/]+)/SKILL\.md|(\.claude/agents/)([^/]+)\.md")
# The runtime starts a workflow only from a skill that says this.
_HANDS_OVER = re.compile(r"(?i)kit['\u2019]s\s+note")


class Named(NamedTuple):
    """A skill that people type, or an agent."""

    folder: str  # that holds all of its kind
    name: str
    is_command: bool

    def prefixed(self, path: str) -> str:
        return self.folder + PREFIX + path.removeprefix(self.folder)

    def holds(self, path: str) -> bool:
        stem = self.folder + self.name
        return path == f"{stem}.md" or path.startswith(f"{stem}/")

    def describe_second_name(self) -> str:
        if self.is_command:
            return f"the kit's is /{PREFIX}{self.name}"
        return f"the kit's is the {PREFIX}{self.name} agent"


def add_second_names(plan: Plan, transition: Transition) -> dict[str, str]:
    """Add the renamed files to the kit. Return the files that stay out for them, and why."""
    kit = transition.kit
    files = dict(kit.files)
    left_out = {}
    for path, data in kit.files.items():
        named = _read_name(path, data)
        if not named:
            continue
        is_installed = transition.installed_entry(path) is not None
        theirs = _find_theirs(plan, path, named, data, is_installed)
        is_new = named.prefixed(path) not in transition.old.files
        if is_new and not theirs:
            continue
        cause = f"you have {theirs}" if theirs else "someone has their own"
        reason = f"{cause}; {named.describe_second_name()}"
        for member in filter(named.holds, kit.files):
            files[named.prefixed(member)] = _renamed(kit.files[member], named.name)
            if not is_installed and path not in transition.choices.take:
                left_out[member] = reason
        if is_installed and is_new:
            plan.notes.append(_describe_late_clash(plan, path, named, reason))
    transition.kit = replace(kit, files=files)
    return left_out


def _read_name(path: str, data: bytes) -> Named | None:
    match = _MAIN_FILE.fullmatch(path)
    if not match or (match[2] or match[4]).startswith(PREFIX):
        return None
    if match[3]:
        return Named(match[3], match[4], is_command=False)
    if _HANDS_OVER.search(text.decode(data)):
        return Named(match[1], match[2], is_command=True)
    return None  # only advice, for which the user's own will do


def _find_theirs(plan: Plan, path: str, named: Named, ours: bytes, is_installed: bool) -> str:
    """Name what the user has under this name, in the project or for all their projects."""
    disk = plan.read(path)
    if disk is None:
        if rival := user_files.find_rival(plan.target, path):
            return rival
    elif named.is_command:
        if not _HANDS_OVER.search(text.decode(disk)):
            return "your own"
    elif not is_installed and text.fingerprint(disk) != text.fingerprint(ours):
        return "your own"
    if named.folder.startswith(".claude/") and (personal := _find_personal(named)):
        return personal.as_posix().replace(Path.home().as_posix(), "~", 1)
    return ""


def _find_personal(named: Named) -> Path | None:
    folder = layout.personal_folder()
    if not named.is_command:
        return user_files.find_agent(folder / "agents", named.name)
    for file in (folder / f"skills/{named.name}/SKILL.md", folder / f"commands/{named.name}.md"):
        if file.exists():
            return file
    return None


def _renamed(data: bytes, name: str) -> bytes:
    pattern = rf"(?m)(^name: |(?<![\w/.])/)(?={re.escape(name)}\b)"
    return text.encode(re.sub(pattern, rf"\1{PREFIX}", text.decode(data)))


def _describe_late_clash(plan: Plan, path: str, named: Named, reason: str) -> str:
    """The kit's file stays, since teammates use it. It hides all but a personal skill."""
    sentence = f"For {named.name}, {reason}."
    if "your own" in reason or "/skills/" in reason or plan.read(path) is None:
        return sentence
    return f"{sentence} Yours is hidden here until {path} is deleted."
