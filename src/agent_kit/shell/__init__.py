"""Reads shell text to find the paths it would write. It runs nothing and knows no policy.

lexer and syntax parse the text into nodes, words expands them, and reader walks the result,
recording what it finds in a State. What each program writes is a row in programs; most other
modules cover the few that need more than a row. powershell walks that language, and cmdlets turns
its commands into those programs. What cannot be worked out is left out, for the watch to catch.

split is for callers that only want a command line taken apart.
"""

from __future__ import annotations

import os

MAX_LENGTH = 1_000_000
MAX_DEPTH = 40
MAX_SCRIPT = 10_000  # how much of a sed, awk, Perl or Node script is searched

# Stands for text that is known only once the command runs, as in data/run-$(date +%s).csv.
UNKNOWN = "\ue000"

# Homebrew installs these with a g in front, beside the Mac's own.
_GNU_TOOLS = (
    *("awk", "cat", "chgrp", "chmod", "chown", "cp", "csplit", "cut", "dd", "echo", "env", "find"),
    *("grep", "head", "install", "link", "ln", "ls", "make", "mkdir", "mv", "nice", "nohup"),
    *("patch", "printf", "rm", "rmdir", "sed", "shred", "shuf", "sort", "split", "stdbuf", "tail"),
    *("tar", "tee", "timeout", "touch", "tr", "truncate", "uniq", "unlink", "xargs"),
)


class TooBig(Exception):
    """The command is past MAX_LENGTH or MAX_DEPTH."""


class Unreadable(Exception):
    """The rest of the command is not valid shell, or would take too long to work out."""


def program_name(word: str) -> str:
    """Return the name without its folder, or the ending and capitals that Windows allows."""
    name = word.replace("\\", "/").rpartition("/")[2]
    if name.lower().endswith((".exe", ".cmd")):
        return name[:-4].lower()
    if os.name == "nt":
        return name.lower()
    if name[:1] == "g" and name[1:] in _GNU_TOOLS:
        return name[1:]
    return name


def first_or(values: list[str], default: str) -> str:
    """Return the first value, or the default if there is none."""
    if values:
        return values[0]
    return default


def has_unknown(texts: list[str]) -> bool:
    """Return whether any of the texts is known only in part."""
    return UNKNOWN in "".join(texts)


def parse_number(text: str, max_digits: int) -> int | None:
    """Return a whole number's value, or None if the text is something else or too long."""
    if text.isdecimal() and len(text) <= max_digits:
        return int(text)
    return None
