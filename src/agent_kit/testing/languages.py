"""The language of a file, and the languages that a test command tests."""

from __future__ import annotations

import os
import re

# Languages that call each other freely, and are tested by one command, count as one.
_ENDINGS = {
    "python": ".py .pyi .pyx",
    "javascript": ".js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .astro",
    "go": ".go",
    "rust": ".rs",
    "ruby": ".rb .rake",
    "php": ".php",
    "jvm": ".java .kt .scala .groovy .clj .cljc",
    "dotnet": ".cs .fs .vb",
    "elixir": ".ex .exs .erl .hrl",
    "dart": ".dart",
    "zig": ".zig",
    "swift": ".swift",
    "c": ".c .h .cc .cpp .cxx .hh .hpp .m .mm",
    "haskell": ".hs",
    "ocaml": ".ml .mli",
    "perl": ".pl .pm",
    "lua": ".lua",
    "julia": ".jl",
    "r": ".r",
}
_LANGUAGE_BY_ENDING = {
    ending: language for language, endings in _ENDINGS.items() for ending in endings.split()
}
_COMMANDS = {
    "python": r"pytest|py\.test|-m\s+unittest|tox|nox|nose2|hatch\s+test"
    r"|(?:manage\.py|django-admin|-m\s+django)\s+test|runtests\.py",
    "javascript": r"jest|vitest|_?mocha|ava|tape?|uvu|jasmine|karma|playwright\s+test"
    r"|(?:react-scripts|craco|ng|bun|deno)\s+test|(?:node|tsx)\s[^;&|]*?--test",
    "go": r"go\s+test|gotestsum",
    "rust": r"cargo\s+(?:\+\S+\s+)?(?:test|nextest)",
    "ruby": r"rspec|rake|rails\s+test|ruby",
    "php": r"phpunit|pest|paratest|artisan\s+test|composer",
    "jvm": r"mvnw?|gradlew?|sbt|lein",
    "dotnet": r"dotnet\s+test",
    "elixir": r"mix\s+test|rebar3",
    "dart": r"(?:flutter|dart)\s+test",
    "zig": r"zig\s+(?:build\s+)?test",
    "swift": r"swift\s+test|xcodebuild",
    "c": r"ctest|meson\s+test",
    "haskell": r"(?:cabal|stack)\s+test",
    "ocaml": r"dune\s+(?:run)?test",
    "perl": r"prove",
    "lua": r"busted",
}
_PACKAGE_TOOLS = r"\b(?:npm|npx|pnpm|yarn|bun|turbo|nx|lerna)\s"
_OTHER_PROGRAMS = (
    r"(?:^|[\s&;])(?:make|just|sh|bash|docker|python3?|uv|poetry|\S+\.(?:sh|py))(?!\S)"
)


def of_file(file: str) -> str:
    return _LANGUAGE_BY_ENDING.get(os.path.splitext(file)[1].lower(), "")


def of_command(command: str) -> set[str]:
    """Return the languages of the test runners that a command's text names."""
    return {
        language
        for language, pattern in _COMMANDS.items()
        if re.search(rf"(?<![\w.=-])(?:{pattern})(?:\.(?:exe|bat|cmd|js))?(?![\w./:=-])", command)
    }


def of_script(command: str, script: str) -> set[str]:
    """Return the languages that a command tests, given the package scripts that it stands for."""
    if named := of_command(script):
        return named
    if re.search(_PACKAGE_TOOLS, command) and not re.search(_OTHER_PROGRAMS, script):
        return {"javascript"}
    return set()
