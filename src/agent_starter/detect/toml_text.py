"""Pick values out of TOML by pattern, since Python 3.10 has no parser for it."""

import re

_STRING = r"""(?:"[^"\n]*"|'[^'\n]*')"""


def section(text: str, table: str) -> str:
    """Return the lines of one table, without those of the tables inside it."""
    match = re.search(rf"(?ms)^\[{re.escape(table)}\](.*?)(?=^\[|\Z)", text)
    return match[1] if match else ""


def arrays(text: str, table: str) -> dict[str, list[str]]:
    """Return the strings of each array in a table, by key."""
    pattern = rf"""(?m)^\s*["']?([\w-]+)["']?\s*=\s*\[((?:{_STRING}|#.*\n|[^\]"'#])*)\]"""
    strings = {}
    for key, content in re.findall(pattern, section(text, table)):
        items = re.findall(rf"#.*|({_STRING})", content)
        strings[key] = [item[1:-1] for item in items if item]
    return strings
