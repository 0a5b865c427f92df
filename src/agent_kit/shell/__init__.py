"""Reads shell text to find the paths it would write. It runs nothing and knows no policy.

syntax parses, words expands, and reader walks the result. What each program writes is a row in
programs; the other modules cover the few that need more than a row. powershell walks that
language, and cmdlets turns its commands into those programs. What cannot be worked out is
left out, for the watch to catch.
"""

from __future__ import annotations

import os

MAX_LENGTH = 1_000_000
MAX_DEPTH = 40
MAX_SCRIPT = 10_000  # how much of a sed, awk, Perl or Node script is searched

# Stands for text that is known only once the command runs, as in data/run-$(date +%s).csv.
UNKNOWN = "\ue000"


def program_name(word: str) -> str:
    """Without its folder, and without the ending and capitals that Windows allows."""
    name = word.replace("\\", "/").rpartition("/")[2]
    if name.lower().endswith((".exe", ".cmd")):
        return name[:-4].lower()
    return name.lower() if os.name == "nt" else name


class TooBig(Exception):
    """The command is past MAX_LENGTH or MAX_DEPTH."""


class Unreadable(Exception):
    """The rest of the command is not valid shell, or would take too long to work out."""
