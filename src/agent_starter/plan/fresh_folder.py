"""Tell whether a folder is a fresh start, with no repository and no code."""

import os
from pathlib import Path

from agent_starter import git
from agent_starter.detect.source_files import has_code


def is_fresh(folder: Path) -> bool:
    """Tell whether a folder, which need not exist yet, may be given a repository."""
    if Path.home().resolve().is_relative_to(folder):
        return False
    # Git does not own up to a repository that is damaged or another user's.
    if any(os.path.lexists(parent / ".git") for parent in (folder, *folder.parents)):
        return False
    if git.locate(folder) or git.ask(Path(folder.anchor), "--version") is None:
        return False
    return not has_code(folder)
