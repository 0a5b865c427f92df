"""Where the kit's files live, from the root of the target."""

import os
import re
from pathlib import Path

LOCK = ".claude/agent-starter.lock"
SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"
POLICY = ".claude/guard.json"
TEST_LOCKS = ".claude/test-locks.json"
GITIGNORE = ".claude/.gitignore"
GITATTRIBUTES = ".claude/.gitattributes"
KIT = ".claude/kit/"  # a file here is used instead of the built-in one of the same name
STACKS = f"{KIT}stacks.json"
PACKS = f"{KIT}packs/"
SKILLS = ".claude/skills/"

AGENTS = "AGENTS.md"
ANY_AGENT = ".claude/kit/ANY-AGENT.md"

AGREEMENT = "CLAUDE.md"
AGREEMENT_AS_RULE = ".claude/rules/agent-starter.md"
DOCUMENTS = ("PROMPT.md", "PLAN.md", "NOTES.md", "DECISIONS.md")

ENTRY = ".claude/hooks/kit.py"
RUNTIME = ".claude/hooks/agent_kit"
BUNDLE = f"{RUNTIME}/bundle.txt"
RUNTIME_CACHE = f"{RUNTIME}/__pycache__"
RUNTIME_GITIGNORE = f"{RUNTIME}/.gitignore"
LOOSE_PACKAGE = f"{RUNTIME}/__init__.py"  # only in a runtime from before the bundle
PLUGIN_MARKER = f"{RUNTIME}/as-plugin"

# For this machine only. It ignores itself in git, and the client loads nothing from it.
PRIVATE = ".claude/agent-starter.local"

DEFAULT_PROTECTED = "data/"
CACHES = frozenset(("__pycache__", ".ruff_cache", ".mypy_cache", ".DS_Store"))


def personal_folder() -> Path:
    """Return where Claude Code keeps the person's own settings, for every project."""
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def is_runtime(path: str) -> bool:
    return path in (ENTRY, RUNTIME) or path.startswith(RUNTIME + "/")


def calls_hook(command: str) -> bool:
    """Tell whether a command runs `kit.py hook`. Any other use of kit.py is the user's own."""
    return bool(re.search(rf"{re.escape(ENTRY)}\W+hook\b", command))


def is_safe(path: str) -> bool:
    """Tell whether a path from a template or a lock stays in the target and out of git's folder."""
    if any(character in path for character in "\\:\0"):
        return False
    return all(part not in ("", ".", "..", ".git") for part in path.lower().split("/"))


def path_from(folder: str | Path, path: str | Path) -> str:
    """Return a path from a folder, with forward slashes. On another drive it stays absolute."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return Path(path).as_posix()
