"""Run a command in the project's own environment, and leave nothing of it running."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading

from agent_kit.testing import shells

MAX_OUTPUT = 50_000_000


def environment(root: str) -> dict[str, str]:
    own = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")
    path = [
        os.path.join(root, folder) for folder in own if os.path.isdir(os.path.join(root, folder))
    ]
    return {
        **os.environ,
        "PATH": os.pathsep.join([*path, os.environ.get("PATH", os.defpath)]),
        "NO_COLOR": "1",
        "PYTHONDONTWRITEBYTECODE": "1",  # leaves no caches for git status to list
    }


def run(
    command: str | list[str], cwd: str, env: dict[str, str], seconds: float | None, feed: str = ""
) -> tuple[int | None, str]:
    """The exit status, which is None after a time-out, and the end of the output."""
    if isinstance(command, str):
        command = shells.for_project(command)
    # A file, not a pipe: a server that the tests leave behind would hold a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as given:
        given.write(os.fsencode(feed))
        given.seek(0)
        child = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=env,
            stdin=given,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Windows ignores it
        )
        # When the person interrupts, the client ends the hook; the tests must end with it.
        handler = signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        # A wait with a time-out only looks every 50 ms, which would blur a benchmark's timings.
        expired = threading.Event()
        timer = threading.Timer(
            threading.TIMEOUT_MAX if seconds is None else seconds, _expire, (child, expired)
        )
        timer.daemon = True  # an interrupt must not leave it holding the process open
        try:
            timer.start()
            child.wait()
        finally:
            timer.cancel()
            _kill(child)
            child.wait()
            signal.signal(signal.SIGTERM, handler)
        status = None if expired.is_set() else child.returncode
        output.seek(max(0, output.seek(0, os.SEEK_END) - MAX_OUTPUT))
        return status, output.read().decode(errors="replace").replace("\r\n", "\n")


def _expire(child: subprocess.Popen[bytes], expired: threading.Event) -> None:
    expired.set()
    _kill(child)


def _kill(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform != "win32":
            os.killpg(child.pid, signal.SIGKILL)
        elif child.poll() is None:  # taskkill finds the tree only while its root is running
            try:
                subprocess.run(
                    ["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True
                )
            finally:
                child.kill()
