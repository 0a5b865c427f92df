"""What JavaScript's test runners share."""

from __future__ import annotations

import re

from agent_kit.testing.runners.protocol import Runner

_ENDING = r"\.[mc]?[jt]sx?"
_EMPTY_CALLBACK = r"""['"`]\s*,\s*(?:async\s*)?(?:function\s*)?\(\w*\)\s*(?:=>\s*)?\{\s*\}"""


class JavaScriptRunner(Runner):
    coverage_errors = ("coverage.*threshold",)
    load_errors = (
        "ReferenceError",
        "SyntaxError",
        "Cannot find (?:module|package)",
        "is not a function",
    )
    test_files = (
        rf"\.(?:test|spec){_ENDING}",
        rf"_(?:test|spec){_ENDING}",
        rf"-(?:test|spec){_ENDING}",
        rf"/test(?:-[^/]*)?{_ENDING}",
        rf"/(?:test|__tests__)/.*{_ENDING}",
    )
    support_files = ("/__tests__/.*", "/__snapshots__/.*")
    config_files = (
        r"/package(?:-lock)?\.json",
        r"/tsconfig[^/]*\.json",
        r"\.config\.[mc]?[jt]s",
    )
    file_endings = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")

    @staticmethod
    def visible_tests(file: str, text: str) -> list[str]:
        # Names are made as the file runs, so the file stands for its tests.
        if re.search(r"(?m)^\s*(?:it|test)[.(]", text):
            return [file]
        return []

    @staticmethod
    def is_empty_test(title: str, text: str) -> bool:
        return bool(re.search(re.escape(title) + _EMPTY_CALLBACK, text))
