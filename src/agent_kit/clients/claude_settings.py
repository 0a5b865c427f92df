"""The deny rules, ask rules and sandbox in Claude Code's settings, at every level."""

from __future__ import annotations

import json
import os
import sys

from agent_kit.clients import CommandRule, SafetySettings
from agent_kit.files import read_bytes, read_text
from agent_kit.project import SETTINGS, Project, personal_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

if sys.platform == "win32":
    MANAGED_FOLDER = "C:/Program Files/ClaudeCode"
elif sys.platform == "darwin":
    MANAGED_FOLDER = "/Library/Application Support/ClaudeCode"
else:
    MANAGED_FOLDER = "/etc/claude-code"
MANAGED_PREFERENCES = "/Library/Managed Preferences"  # where a profile lands on macOS
PROFILE = "com.anthropic.claudecode.plist"
REGISTRY_KEY = r"SOFTWARE\Policies\ClaudeCode"


def read(project: Project) -> SafetySettings:
    """Return the rules of all levels, and the sandbox as the highest level that names it has it."""
    safety = SafetySettings()
    for source, settings in _load_levels(project).items():
        safety.rules += _rules(settings, "deny", source) + _rules(settings, "ask", source)
        is_sandboxed = _value(settings, "sandbox", "enabled")
        if is_sandboxed is True:
            safety.sandbox_source = source
        elif is_sandboxed is False:
            safety.sandbox_source = ""
    return safety


def _load_levels(project: Project) -> dict[str, object]:
    """Return the settings by where they are kept, from the lowest level to the highest."""
    paths = [os.path.join(personal_folder(), "settings.json")]
    for name in SETTINGS:
        paths += [os.path.join(folder, name) for folder in _project_folders(project)]
    paths += _managed_files()
    levels = {path: _parse(read_text(path)) for path in dict.fromkeys(paths)}
    levels.update(_device_policies())
    from_server = os.path.join(personal_folder(), "remote-settings.json")
    levels[from_server] = _parse(read_text(from_server))
    return levels


def _project_folders(project: Project) -> list[str]:
    """List where the project's settings may be. The folder that the session began in is last."""
    folders = [project.top(), project.root, project.home]
    if started_in := os.environ.get("CLAUDE_PROJECT_DIR"):
        folders.append(os.path.realpath(started_in))
    return list(reversed(dict.fromkeys(reversed(folders))))


def _managed_files() -> list[str]:
    paths = [os.path.join(MANAGED_FOLDER, "managed-settings.json")]
    drop_ins = os.path.join(MANAGED_FOLDER, "managed-settings.d")
    try:
        names = sorted(os.listdir(drop_ins))
    except OSError:
        return paths
    for name in names:
        if name.endswith(".json") and not name.startswith("."):
            paths.append(os.path.join(drop_ins, name))
    return paths


def _device_policies() -> dict[str, object]:
    """Return what device management has set: profiles on macOS, the registry on Windows."""
    policies: dict[str, object] = {}
    for folder in ("", os.environ.get("USER", "")):
        path = os.path.join(MANAGED_PREFERENCES, folder, PROFILE)
        if profile := read_bytes(path):
            policies[path] = _parse_profile(profile)
    if sys.platform == "win32":
        import winreg

        for hive in ("HKEY_CURRENT_USER", "HKEY_LOCAL_MACHINE"):
            try:
                with winreg.OpenKey(getattr(winreg, hive), REGISTRY_KEY) as key:
                    text, _ = winreg.QueryValueEx(key, "Settings")
            except OSError:
                continue
            policies[rf"{hive}\{REGISTRY_KEY}"] = _parse(str(text))
    return policies


def _parse(text: str) -> object:
    """Parse a settings file. The client ignores one that is not valid JSON."""
    try:
        return json.loads(text or "{}")
    except ValueError:
        return {}


def _parse_profile(data: bytes) -> object:
    import plistlib
    from xml.parsers.expat import ExpatError

    try:
        return plistlib.loads(data)
    except (ValueError, ExpatError):
        return {}


def _value(settings: object, *keys: str) -> object:
    """Return a nested value, or None if the settings have another shape."""
    for key in keys:
        if not isinstance(settings, dict):
            return None
        settings = settings.get(key)
    return settings


def _rules(settings: object, verdict: Literal["deny", "ask"], source: str) -> list[CommandRule]:
    entries = _value(settings, "permissions", verdict)
    if not isinstance(entries, list):
        return []
    rules = []
    for entry in map(str, entries):
        tool, _, pattern = entry.strip().removesuffix(")").partition("(")
        pattern = pattern.strip() or "*"
        if pattern.endswith(":*"):  # the older spelling
            pattern = pattern.removesuffix(":*") + " *"
        if _is_about_commands(tool, pattern):
            rule = CommandRule(verdict, pattern, entry, source)
            rule.ignores_case = tool == "PowerShell"
            rules.append(rule)
    return rules


def _is_about_commands(tool: str, pattern: str) -> bool:
    if tool == "PowerShell":
        # Elsewhere, to turn that whole tool off says nothing of what may run.
        return pattern != "*" or os.name == "nt"
    return tool in ("Bash", "*")
