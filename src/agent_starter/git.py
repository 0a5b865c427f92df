"""Calls to git, which may be missing or broken."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

# Set while one of git's own hooks runs; they would point our calls at the wrong repository.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def run(folder: Path, *args: str) -> subprocess.CompletedProcess[bytes]:
    env = {key: value for key, value in os.environ.items() if key not in _LOCATION_VARIABLES}
    if not os.isatty(0):
        env["GIT_TERMINAL_PROMPT"] = "0"
    try:
        return subprocess.run(
            ["git", *args], cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError:
        return subprocess.CompletedProcess(args, 255, b"", b"git is not installed")


def ask(folder: Path, *args: str) -> str | None:
    """Return what git prints, or None if it fails."""
    result = run(folder, *args)
    if result.returncode:
        return None
    return os.fsdecode(result.stdout).rstrip("\r\n")


class Refusal(NamedTuple):
    cause: str
    remedy: str


def refusal(folder: Path) -> Refusal | None:
    """Return why git will not use the repository that a folder is in, if that is so."""
    if not folder.is_dir():
        return None
    # git's other words may be translated, but it names this setting in every language.
    advice = re.search(
        r"git config .*safe\.directory .*", os.fsdecode(run(folder, "rev-parse").stderr)
    )
    if not advice:
        return None
    return Refusal(
        "the repository belongs to another user, so git refuses to work in it",
        f"Make it yours, or if you trust its owner, run: {advice[0].strip()}",
    )


def has_linked_worktrees(folder: Path) -> bool:
    return "\nworktree " in (ask(folder, "worktree", "list", "--porcelain") or "")


class Location(NamedTuple):
    prefix: str  # from the top of the checkout: empty, or ending in a slash
    git_dir: Path  # this worktree's
    common_dir: Path  # the one that all worktrees share


def locate(folder: Path) -> Location | None:
    """Return where a folder, which need not exist yet, lies in a repository, if in one."""
    nearest = next(parent for parent in (folder, *folder.parents) if parent.exists())
    answer = ask(nearest, "rev-parse", "--show-prefix", "--git-dir", "--git-common-dir")
    if answer is None:
        return None
    prefix, git_dir, common_dir = answer.rsplit("\n", 2)
    prefix += "".join(f"{part}/" for part in folder.relative_to(nearest).parts)
    return Location(prefix, (nearest / git_dir).resolve(), (nearest / common_dir).resolve())
