"""Decide how a test failed, from the type of its error and the frame that raised it."""

from __future__ import annotations

import os
import re

from agent_kit.files import read_text
from agent_kit.testing import languages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    from agent_kit.testing.results import Failure

    ErrorType = Literal["unknown_name", "syntax", "other"]

_DEPENDENCY = (
    r"(?:^|/)(?:node_modules|site-packages|dist-packages|vendor|\.(?:bundle|venv|tox|yarn))/"
    r"|^\.\./|^<"
)
_TEST_HEADING = r"\b(?:def|fn|func|function)\s+\w+|\b(?:it|test|specify)(?:\.\w+)*\s*[('\"]"
_ALWAYS_FAILS = {
    "python": r"assert (?:False|0|None|not True)\s*(?:,|#|$)|(?:pytest\.|self\.)?fail\("
    r"|self\.assert(?:True\(False|False\(True)\b|raise (?:NotImplemented|Assertion)Error\b",
    "javascript": r"throw\b|(?:assert\.|expect\.|t\.)?fail\(|assert(?:\.ok)?\(false\b"
    r"|expect\((?:true\)\.to\w+\(false|false\)\.to\w+\(true)\)",
    "go": r"t\.(?:Fatal|Error|Fail|FailNow)\((?:\"[^\"]*\")?\)|panic\(\"",
    "rust": r"(?:panic|todo|unimplemented)!|assert!\(false\b",
    "ruby": r"(?:flunk|fail|raise|assert[ (]false)\b(?!.* (?:if|unless) )"
    r"|expect\((?:true\)\.to \w+[ (]false|false\)\.to \w+[ (]true)",
    "php": r"(?:\$this->|self::)(?:fail\(|assertTrue\(false\b)",
    "jvm": r"(?:\w+\.)?(?:fail\(|assertTrue\(false\b)",
}


class Frame:
    """A line of a stack trace."""

    def __init__(self, file: str, line: int) -> None:
        self.file = file  # from the root, with forward slashes
        self.line = line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Trace:
    """What a runner reports of the error that failed a test."""

    def __init__(self, error_type: ErrorType, frames: list[Frame], is_loading: bool) -> None:
        self.error_type = error_type
        self.frames = frames  # the one that raised comes first
        self.is_loading = is_loading  # the test file was being loaded, and no test had begun

    def project_frames(self, root: str) -> list[Frame]:
        """Return the frames in the project's own files, its tests included."""
        return [
            frame
            for frame in self.frames
            if not re.search(_DEPENDENCY, frame.file)
            and os.path.isfile(os.path.join(root, frame.file))
        ]

    def classify(self, root: str, is_test_code: Callable[[str], bool]) -> Failure:
        """Return how the test failed. `is_test_code` tells a test's file from the product's."""
        frames = self.project_frames(root)
        if frames and not is_test_code(frames[0].file):
            return "behaviour"
        if self.error_type == "unknown_name":
            return "missing"
        if self.is_loading or self.error_type == "syntax":
            return "load"
        # Below a helper or a callback, whether the line is reached depends on its caller.
        if len(frames) == 1 and is_placeholder(root, frames[0]):
            return "placeholder"
        return "behaviour"


def is_placeholder(root: str, frame: Frame) -> bool:
    """Tell whether a test's line always fails, and nothing lets the test avoid it."""
    statement = _ALWAYS_FAILS.get(languages.of_file(frame.file))
    lines = read_text(os.path.join(root, frame.file)).split("\n")[: frame.line]
    if not statement or not lines or len(lines) < frame.line:
        return False
    failing_line = lines.pop()
    if re.search(_TEST_HEADING, failing_line):  # the whole test is on one line
        return bool(re.match(rf"[^{{:]*(?:[{{:]|=>)\s*(?:{statement})", failing_line))
    if not re.match(statement, failing_line.strip()):
        return False
    for line in reversed(lines):
        if re.search(r"\b(?:return|next|skip\w*)\b", line):
            return False
        is_outside = line.strip() and _indentation(line) < _indentation(failing_line)
        if is_outside and not re.match(r"\s*(?:[{)]|#|//)", line):
            return bool(re.search(rf"{_TEST_HEADING}|\bvoid\s+\w+\(", line))
    return False


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
