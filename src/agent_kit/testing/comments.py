"""Tell a change to comments and blank lines, which fixes nothing, from a change to code."""

from __future__ import annotations

import ast
import re

from agent_kit.testing import test_files

# A comment that starts in another way, such as //go:build or #[test], may tell a tool something.
_SLASHES = r"//(?: (?![@+#])|$)"
_HASH = r"#(?: (?!frozen_|-\*-|encoding)|$)"
_COMMENTS = {
    **dict.fromkeys(("javascript", "go", "rust", "php", "jvm", "dotnet", "c", "swift"), _SLASHES),
    **dict.fromkeys(("ruby", "elixir"), _HASH),
}


def is_same_code(file: str, old: str, new: str) -> bool:
    language = test_files.language_of(file)
    if language == "python":
        try:
            return ast.dump(ast.parse(old)) == ast.dump(ast.parse(new))
        except (SyntaxError, ValueError, RecursionError):
            return False
    if language not in _COMMENTS:
        return False
    return _code_lines(old, language) == _code_lines(new, language)


def _code_lines(text: str, language: str) -> list[str]:
    lines = [line for line in text.splitlines() if line.strip()]
    return [line for line in lines if not re.match(_COMMENTS[language], line.strip())]
