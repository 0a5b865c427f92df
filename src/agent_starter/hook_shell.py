"""Run things in the shell that the client gives its hooks."""

import os
import shutil
import subprocess
from pathlib import Path

from agent_starter import layout, text

SECONDS = 120


def run(target: Path, command: str, feed: str) -> tuple[int | None, str]:
    return _start(target, ["-c", command], feed)


def with_kit_python(target: Path, *arguments: str) -> tuple[int | None, str]:
    return _start(target, ["-c", f". ./{layout.RUNTIME}/python.sh", "sh", *arguments])


def _start(target: Path, arguments: list[str], feed: str = "") -> tuple[int | None, str]:
    """The exit status, or None after a time-out, and the output."""
    with subprocess.Popen(
        [shutil.which("sh") or "/bin/sh", *arguments],
        cwd=target,
        env={**os.environ, "CLAUDE_PROJECT_DIR": str(target)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as child:
        try:
            output = child.communicate(feed.encode(), SECONDS)[0]
        except subprocess.TimeoutExpired:
            child.terminate()  # the kit then ends the tests that it started
            return None, ""
    return child.returncode, text.decode(output).strip()
