"""Warn when the repository's pre-commit hooks would refuse the commit that adds the bundle."""

import math
import re
from pathlib import Path
from typing import Any

from agent_starter import git, layout

_HOOK = "check-added-large-files"
_DEFAULT_KB = 500


def advise_on_bundle(target: Path, bundle: bytes) -> str:
    """Return how to commit a bundle that git does not have yet. Empty if nothing would stop it."""
    location = git.locate(target)
    if location is None:
        return ""
    path = location.prefix + layout.BUNDLE
    root = (target, *target.parents)[location.prefix.count("/")]
    hooks = _refusing_hooks(root, path, len(bundle))
    if not hooks:
        return ""
    is_committed = git.ask(target, "cat-file", "-e", f"HEAD:{path}") is not None
    if is_committed or git.ask(target, "check-ignore", layout.BUNDLE):
        return ""
    advice = f"pre-commit's {_HOOK} will refuse {layout.BUNDLE}"
    if any("--enforce-all" in hook.get("args", []) for hook in hooks):
        return f"{advice}. Add it to that hook's exclude in .pre-commit-config.yaml."
    return f"{advice}, once. Make that one commit with: SKIP={_HOOK} git commit"


def _refusing_hooks(root: Path, path: str, size: int) -> list[dict[str, Any]]:
    try:
        source = (root / ".pre-commit-config.yaml").read_text("utf-8", "replace")
    except OSError:
        return []
    import yaml  # type: ignore[import-untyped]

    try:
        config = yaml.safe_load(source)
        hooks = [hook for repo in config["repos"] for hook in repo.get("hooks", [])]
        return [hook for hook in hooks if _refuses(config, hook, path, size)]
    except (yaml.YAMLError, re.error, KeyError, TypeError, AttributeError):
        return []  # pre-commit itself says what is wrong with the file


def _refuses(config: dict[str, Any], hook: dict[str, Any], path: str, size: int) -> bool:
    if hook["id"] != _HOOK or not _covers(config, path) or not _covers(hook, path):
        return False
    if not {"commit", "pre-commit"}.intersection(hook.get("stages") or ["pre-commit"]):
        return False
    limit = _DEFAULT_KB
    arguments = " ".join(str(argument) for argument in hook.get("args", []))
    if option := re.search(r"--maxkb[= ](\d+)", arguments):
        limit = int(option[1])
    return math.ceil(size / 1024) > limit


def _covers(section: dict[str, Any], path: str) -> bool:
    if re.search(section.get("exclude", "^$"), path):
        return False
    return re.search(section.get("files", ""), path) is not None
