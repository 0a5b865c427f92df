"""The commands that Codex's rules files forbid, or want a prompt for."""

from __future__ import annotations

import os

from agent_kit.clients import CommandRule, SafetySettings
from agent_kit.files import read_text
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

SYSTEM_FOLDER = "/etc/codex"
VERDICTS: dict[str, Literal["deny", "ask"]] = {"forbidden": "deny", "prompt": "ask"}


def read(project: Project) -> SafetySettings:
    user_folder = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    project_folders = [os.path.join(root, ".codex") for root in (project.root, project.home)]
    safety = SafetySettings()
    for folder in dict.fromkeys([SYSTEM_FOLDER, user_folder, *project_folders]):
        for path in _rules_files(os.path.join(folder, "rules")):
            safety.rules += _rules_in(path)
    return safety


def _rules_files(folder: str) -> list[str]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [os.path.join(folder, name) for name in names if name.endswith(".rules")]


def _rules_in(path: str) -> list[CommandRule]:
    """Read the calls of prefix_rule whose values are written out. Python can parse Starlark."""
    text = read_text(path)
    if not any(decision in text for decision in VERDICTS):
        return []  # most files only allow, and need not pay for importing ast
    import ast

    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return []
    rules = []
    for node in ast.walk(tree):
        if not isinstance(node, ast.Call) or ast.unparse(node.func) != "prefix_rule":
            continue
        arguments = {keyword.arg: keyword.value for keyword in node.keywords}
        try:
            verdict = VERDICTS[ast.literal_eval(arguments["decision"])]
            prefixes = _prefixes(ast.literal_eval(arguments["pattern"]))
        except (KeyError, TypeError, ValueError):
            continue
        as_written = f"prefix_rule(pattern={ast.unparse(arguments['pattern'])})"
        rules += [CommandRule(verdict, f"{prefix} *", as_written, path) for prefix in prefixes]
    return rules


def _prefixes(pattern: list[str | list[str]]) -> list[str]:
    """Spell out a pattern, in which a list stands for any one of its words."""
    prefixes = [""]
    for choices in pattern:
        if isinstance(choices, str):
            choices = [choices]
        prefixes = [f"{prefix} {word}".strip() for prefix in prefixes for word in choices]
    return prefixes
