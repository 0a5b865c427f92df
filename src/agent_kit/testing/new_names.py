"""Give old code the definitions that are new, so that a test file which imports them can load."""

from __future__ import annotations

import re

# A block starts in the first column. Its decorators and attributes come before its name.
_BLOCK_START = r"(?m)^(?=[\w@#])(?!end\b|else\b|except\b|where\b)"
_PREFIX = r"@|#\["
_DEFINITION = (
    r"(?m)^(?:(?:export|pub(?:\(\w+\))?|async|abstract|final) +)*"
    r"(?:(?:def|class|function|func|fn|const|let|var|type|interface|struct|enum|static) +(\w+)"
    r"|(\w+)(?: *:[^=\n]+)? *=[^=])"
)
_IMPORT = r"(?:from +\S+ +)?import +(?![\"(])|use +"


def add_to(old_text: str, new_text: str) -> str:
    """Return the old text, and then each top-level definition whose name it does not have."""
    old_words = set(re.findall(r"\w+", old_text))
    imports = []
    definitions = []
    prefix = ""
    for block in re.split(_BLOCK_START, new_text):
        if re.match(_PREFIX, block):
            prefix += block
            continue
        name = re.match(_DEFINITION, block)
        if re.match(_IMPORT, block):
            if not old_words.issuperset(re.findall(r"\w+", block)):
                imports.append(block)
        elif name and (name[1] or name[2]) not in old_words:
            definitions.append(prefix + block)
        prefix = ""
    if not definitions:
        return old_text
    return "\n".join([old_text, *imports, *definitions])
