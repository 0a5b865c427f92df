"""Pick values out of TOML by pattern, since Python 3.10 has no parser for it."""

import re

_STRING = r"""(?:"[^"\n]*"|'[^'\n]*')"""


def arrays(text: str, table: str) -> dict[str, list[str]]:
    """Return the strings of each array in a table, by key."""
    section = re.search(rf"(?ms)^\[{re.escape(table)}\](.*?)(?=^\[|\Z)", text)
    if not section:
        return {}
    pattern = rf"""(?m)^\s*["']?([\w-]+)["']?\s*=\s*\[((?:{_STRING}|#.*\n|[^\]"'#])*)\]"""
    strings = {}
    for key, content in re.findall(pattern, section[1]):
        items = re.findall(rf"#.*|({_STRING})", content)
        strings[key] = [item[1:-1] for item in items if item]
    return strings
