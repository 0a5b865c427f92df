"""Answer questions about test files, from what all the runners know together."""

from __future__ import annotations

import re
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.testing.runners.protocol import Runner


def is_test(file: str) -> bool:
    return bool(_file_patterns("test_files").search(f"/{file}"))


def tests_among(files: list[str]) -> list[str]:
    """Return the files that are tests. For thousands, it is quicker than `is_test` on each."""
    pattern = _file_patterns("test_files")
    return [file for file in files if pattern.search(f"/{file}")]


def belongs_to_tests(file: str) -> bool:
    """Tell whether a file is a test, or a fixture, snapshot or helper of one."""
    return is_test(file) or bool(_file_patterns("support_files").search(f"/{file}"))


def is_config(file: str) -> bool:
    """Tell whether a file holds settings, which reach tests that do not import it."""
    return bool(_file_patterns("config_files").search(f"/{file}"))


def visible_tests(file: str, text: str) -> list[str]:
    """Return the ids of the tests in a file's text. If it shows no names, the file is the id."""
    if not is_test(file):
        return []
    return _runner_for(file).visible_tests(file, text)


def is_empty_test(file: str, name: str, text: str) -> bool:
    """Tell whether the test with the id `name` does nothing, going by its file's text."""
    title = name.rpartition("::")[2]
    return _runner_for(file).is_empty_test(title, text)


def keeps_tests_in_source(file: str) -> bool:
    """Tell whether a file's language puts tests in the same file as the code that they test."""
    return _runner_for(file).keeps_tests_in_source


def language_of(file: str) -> str:
    """Return a file's language. Data, settings, templates and shell scripts have none."""
    from agent_kit.testing import languages

    return languages.of_file(file)


def with_tests_of(file: str, old_text: str, new_text: str) -> str:
    """Return a file's old code with its new tests, where a language keeps both in one file."""
    from agent_kit.testing import inline_tests

    return inline_tests.transplant(file, old_text, new_text)


@cache
def _file_patterns(kind: Literal["test_files", "support_files", "config_files"]) -> re.Pattern[str]:
    """Join all runners' patterns of one kind. Compiling is slow, and a hook may need just one."""
    patterns = [pattern for runner in _all_runners() for pattern in getattr(runner, kind)]
    alternatives = "|".join(dict.fromkeys(patterns))
    return re.compile(f"(?:{alternatives})$")


def _all_runners() -> tuple[type[Runner], ...]:
    """Load the runners; imported late because most hooks ask nothing of them."""
    from agent_kit.testing.runners import registry

    return registry.RUNNERS


def _runner_for(file: str) -> type[Runner]:
    """Return the first runner of the file's language, or else the fallback."""
    runners = _all_runners()
    for runner in runners:
        if file.endswith(runner.file_endings):
            return runner
    return runners[-1]
