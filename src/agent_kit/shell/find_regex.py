"""Turn the pattern of find's -regex into one of Python's."""

from __future__ import annotations

import re

MAX_LENGTH = 300
MAX_REPEATS = 4  # with more, or with a repeated group that repeats, a match may take very long
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "lower": "a-z",
    "space": r"\s",
    "upper": "A-Z",
}


def compiled(pattern: str, is_extended: bool, ignores_case: bool) -> re.Pattern[str] | None:
    """Return None for a pattern that cannot be applied here."""
    if len(pattern) > MAX_LENGTH:
        return None
    for name, characters in _CLASSES.items():
        pattern = pattern.replace(f"[:{name}:]", characters)
    if not is_extended:  # there, these need a backslash to be special
        pattern = re.sub(r"\[\^?\]?[^]]*\]|\\?.", _with_other_escaping, pattern)
    is_slow = len(re.findall(r"[*+{]", pattern)) > MAX_REPEATS or re.search(r"\)[*+{]", pattern)
    if is_slow or re.search(r"\[[^]]*\[|\(\?", pattern):
        return None
    try:
        return re.compile(pattern, re.DOTALL | (re.IGNORECASE if ignores_case else 0))
    except re.error:
        return None


def _with_other_escaping(match: re.Match[str]) -> str:
    text = match[0]
    if text[-1] not in "(){}|" or text.startswith("["):
        return text
    return text[1] if len(text) == 2 else f"\\{text}"
