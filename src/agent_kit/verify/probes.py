"""Put probes into a copy of a source file. Each leaves a file behind the first time it is reached.

Unlike a tracer, that works on single statements in every Python, through Jest's and Vitest's
transforms and in any subprocess, and it leaves the project's own coverage tool alone.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from agent_kit.verify.code import statements, tokens
from agent_kit.verify.code.outline import Outline, is_import
from agent_kit.verify.code.statements import Statement

# FLAG keeps a probe in a loop from writing twice. The calls are ones that tests rarely replace.
_PROBES = {
    "python": '"FLAG" in __import__("sys").__dict__ or '
    '__import__("sys").__dict__.update(FLAG=__import__("_io").FileIO(PATH, "w").close())',
    "javascript": "(globalThis.FLAG || (globalThis.FLAG = [typeof process == 'object' && "
    "(process.getBuiltinModule || require)('fs').writeFileSync(PATH, '')]))",
    "go": "FLAG.Do(func() { kitos.Mkdir(PATH, 0o700) })",
    "rust": "{ static ONCE: ::std::sync::Once = ::std::sync::Once::new(); "
    "ONCE.call_once(|| drop(::std::fs::create_dir(PATH))); }",
    "ruby": "$FLAG ||= File.write(PATH, '')",
    "php": "$GLOBALS['FLAG'] ??= \\touch(PATH)",
}
LANGUAGES = tuple(_PROBES)
_NOT_A_START = {
    *statements.CONTINUING,
    "case",
    "default",
    "when",
    "in",
    "super",
    "global",
    "nonlocal",
}
_MARKUP = (".vue", ".svelte", ".astro", ".pyi", ".pyx", ".d.ts")


def can_probe(outline: Outline) -> bool:
    return outline.language in LANGUAGES and not outline.file.endswith(_MARKUP)


def place_for(outline: Outline, statement: Statement) -> Statement | None:
    """Return where a probe shows that a statement ran. For an `else`, that is inside it."""
    if statement.first in _NOT_A_START or statement.is_expression or statement.is_text():
        return place_inside(outline, statement)
    parent = statement.parent
    owner = outline.definitions.get(parent) if parent else None
    if (owner and owner.kind == "class") or _is_value(outline, statement):
        return None
    return statement


def place_inside(outline: Outline, block: Statement) -> Statement | None:
    """Return where a probe shows that a block was entered."""
    inner = (place_for(outline, child) for child in block.children)
    return next(filter(None, inner), None)


def place_in_file(outline: Outline) -> Statement | None:
    """Return where a probe shows that a file was loaded, in a language that runs its files."""
    if outline.language not in ("python", "javascript", "ruby"):
        return None
    for statement in outline.root.children:
        is_first = statement.is_text() or "__future__" in statement.words or statement.first == "#"
        if not is_first and not (outline.language == "javascript" and is_import(statement)):
            return statement
    return None


def with_probes(
    outline: Outline, paths: Mapping[Statement, str], arrows: Mapping[Statement, str]
) -> str:
    """Return a file's text with a probe before some statements, and in some one-line functions."""
    insertions = []
    flags = []
    for statement, path in (*paths.items(), *arrows.items()):
        flag = "_kit_ran_" + re.sub(r"\W", "", path.rpartition("/")[2])
        flags.append(flag)
        probe = _PROBES[outline.language].replace("FLAG", flag).replace("PATH", json.dumps(path))
        if paths.get(statement) == path:
            insertions.append((statement.start, _as_statement(outline, statement, probe)))
        else:
            arrow = statement.tokens[tokens.find(statement.tokens, ["=>"]) or 0]
            insertions.append((arrow.end, f" !{probe} ? 0 :"))
    insertions += _preamble(outline, flags)
    text = outline.text
    for position, insertion in sorted(insertions, reverse=True):
        text = text[:position] + insertion + text[position:]
    return text


def _is_value(outline: Outline, statement: Statement) -> bool:
    """Tell whether it is a branch of Python's `match`, before which nothing can be put."""
    return outline.language == "python" and statement.first == "case"


def _as_statement(outline: Outline, statement: Statement, probe: str) -> str:
    if outline.language == "javascript":
        return f";{probe}; "
    before = outline.text[outline.text.rfind("\n", 0, statement.start) + 1 : statement.start]
    if outline.language == "python" and not before.lstrip("\ufeff").strip():
        return f"{probe}\n{before.lstrip(chr(0xFEFF))}"
    return f"{probe}; "


def _preamble(outline: Outline, flags: list[str]) -> list[tuple[int, str]]:
    if outline.language == "go":
        package = outline.root.children[0]
        variables = f"\nvar {', '.join(flags)} kitsync.Once\n"
        imports = '; import (kitos "os"; kitsync "sync")'
        return [(package.end, imports), (len(outline.text), variables)]
    if outline.language == "javascript":  # the test command may lint or check types too
        start = outline.text.find("\n") + 1 if outline.text.startswith("#!") else 0
        return [(start, "/* eslint-disable */ // @ts-nocheck\n")]
    return []
