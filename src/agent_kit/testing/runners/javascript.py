"""What JavaScript's test runners share."""

from __future__ import annotations

import re

from agent_kit.files import read_text
from agent_kit.testing.results import Result
from agent_kit.testing.runners import failures
from agent_kit.testing.runners.protocol import Runner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agent_kit.testing.results import Failure
    from agent_kit.testing.runners.traces import ErrorType

_ENDING = r"\.[mc]?[jt]sx?"
_EMPTY_CALLBACK = r"""['"`]\s*,\s*(?:async\s*)?(?:function\s*)?\(\w*\)\s*(?:=>\s*)?\{\s*\}"""
_FRAME = r"(?m)(?:^\s*at (?:.*? \(|async )?|\u276f (?:\S+ )?)([^\s(][^(\n]*?):(\d+):\d+\)?$"
_UNKNOWN_NAME = (
    r"ReferenceError\b|(?:Error(?: \[\w+\])?: )?"
    r"(?:Cannot find (?:module|package)|Failed to (?:load url|resolve import))"
    r"|SyntaxError: (?:The requested module|Named export)"
)
_DID_NOT_PARSE = r"SyntaxError\b|\w*Error: (?:Transform failed|Parse fail|Failed to parse)"
# A bundler writes an imported name as `(0 , _shop.tax)` or `__vi_import_0__.tax`.
_NOT_CALLABLE = (
    r"TypeError: (?:\(0 ?, [\w.$]+\)|(?:_[\w$]+(?:\.default)?|default)\.[\w$]+"
    r"|(?:(?P<owner>\w+)\.)?[\w$]+)"
    r" is not a (?:function|constructor)"
)


class JavaScriptRunner(Runner):
    coverage_errors = ("(?i)coverage.*threshold",)
    test_files = (
        rf"\.(?:test|spec){_ENDING}",
        rf"_(?:test|spec){_ENDING}",
        rf"-(?:test|spec){_ENDING}",
        rf"/test(?:-(?!util|helper|setup)[^/]*)?{_ENDING}",
        rf"/spec/.*Spec{_ENDING}",
        rf"/(?:test|__tests__)/.*{_ENDING}",
    )
    support_files = ("/__tests__/.*", "/__snapshots__/.*")
    config_files = (
        r"/package(?:-lock)?\.json",
        r"/tsconfig[^/]*\.json",
        r"\.config\.[mc]?[jt]s",
    )
    file_endings = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")

    def failed(self, trace: str, file: str, is_loading: bool = False) -> Result:
        """Return the result of a test that threw an error with this stack trace."""
        from agent_kit.testing.runners.traces import Frame, Trace

        frames = []
        for path, line in re.findall(_FRAME, trace):
            frames.append(Frame(self.relative(_without_scheme(path)), int(line)))
        error_type = self._error_type(trace, file, is_loading)
        failure = self.classify(Trace(error_type, frames, is_loading), file)
        return Result("failed", file, failures.summarize_trace(trace, file), failure=failure)

    def classify_crash(self, output: str) -> Failure:
        return self.failed(output[-20_000:], "", is_loading=True).failure

    def _error_type(self, trace: str, file: str, is_loading: bool) -> ErrorType:
        error_line = trace.strip().partition("\n")[0]
        if is_loading and (error := re.search(r"(?m)^\s*(\w*Error\b.*)", trace)):
            error_line = error[1]  # after a warning, or an excerpt of the source
        if re.match(_UNKNOWN_NAME, error_line):
            return "unknown_name"
        if is_loading and re.match(_DID_NOT_PARSE, error_line):
            return "syntax"
        if call := re.match(_NOT_CALLABLE, error_line):
            # A module lacks the name, unless it is a method of something that the product made.
            imported = (
                rf"\bimport\b.*\b{call['owner']}\b|\b{call['owner']}\b.*\b(?:require|import)\("
            )
            if not call["owner"] or re.search(imported, read_text(f"{self.root}/{file}")):
                return "unknown_name"
        return "other"

    @staticmethod
    def visible_tests(file: str, text: str) -> list[str]:
        # Names are made as the file runs, so the file stands for its tests.
        if re.search(r"(?m)^\s*(?:it|test)[.(]", text):
            return [file]
        return []

    @staticmethod
    def is_empty_test(title: str, text: str) -> bool:
        return bool(re.search(re.escape(title) + _EMPTY_CALLBACK, text))


def _without_scheme(path: str) -> str:
    """Return the path in a frame, which is a URL for an ES module."""
    if not path.startswith("file://"):
        return path
    from urllib.parse import unquote

    return re.sub(r"^file://(?:/(?=\w:))?|\?.*", "", unquote(path))


def read_json(path: str) -> dict[str, Any]:
    """Return a runner's report. It is empty if the runner died while it wrote."""
    import json

    try:
        return dict(json.loads(read_text(path, limit=-1)))
    except ValueError:
        return {}
