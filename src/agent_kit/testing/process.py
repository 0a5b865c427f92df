"""Run a command in the project's own environment, and leave nothing of it running."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading

from agent_kit.testing import portable, process_tree, shells

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

MAX_OUTPUT = 50_000_000
_PROGRAM_FOLDERS = (
    ".venv/bin",
    ".venv/Scripts",
    "venv/bin",
    "venv/Scripts",
    "node_modules/.bin",
    "vendor/bin",
)


def program_folders(root: str) -> list[str]:
    folders = [os.path.join(root, folder) for folder in _PROGRAM_FOLDERS]
    return [folder for folder in folders if os.path.isdir(folder)]


def environment(root: str) -> dict[str, str]:
    """Return the variables to run with: the project's own programs come first on the path."""
    path = program_folders(root)
    return {
        "PYTHONIOENCODING": "utf-8",  # as its output is read. Windows would use cp1252
        **os.environ,
        "PATH": os.pathsep.join([*path, os.environ.get("PATH", os.defpath)]),
        "PYTHONDONTWRITEBYTECODE": "1",  # leaves no caches for git status to list
    }


def run(
    command: str | list[str], cwd: str, env: dict[str, str], seconds: float | None, feed: str = ""
) -> tuple[int | None, str]:
    """Return the exit status, which is None after a time-out, and the end of the output."""
    # A file, not a pipe: a server that the tests leave behind would hold a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as stdin:
        stdin.write(os.fsencode(feed))
        stdin.seek(0)
        child = start(command, cwd, env, output, stdin)
        status = _wait(child, seconds)
        size = output.seek(0, os.SEEK_END)
        output.seek(max(0, size - MAX_OUTPUT))
        return status, decode(output.read())


def start(
    command: str | list[str],
    cwd: str,
    env: dict[str, str],
    output: IO[bytes],
    stdin: IO[bytes] | int,
) -> subprocess.Popen[bytes]:
    """Start a command in a process group of its own, which `kill` ends."""
    if isinstance(command, str):
        command = shells.for_project(portable.adapt(command, cwd, env.get("PATH", os.defpath)))
    flags = 0
    if sys.platform == "win32":
        from agent_kit.testing.windows_job import SUSPENDED, adopt

        flags = SUSPENDED
    child = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=cwd,
        env=env,
        stdin=stdin,
        stdout=output,
        stderr=output,
        start_new_session=True,  # Windows ignores it
        creationflags=flags,
    )
    if sys.platform == "win32":
        adopt(child.pid)
    return child


def decode(output: bytes) -> str:
    return output.decode(errors="replace").replace("\r\n", "\n")


def _wait(child: subprocess.Popen[bytes], seconds: float | None) -> int | None:
    """Return the child's exit status, or None after a time-out. Its process group is ended."""
    if seconds is None:
        seconds = threading.TIMEOUT_MAX
    # When the person interrupts, the client ends the hook; the tests must end with it.
    previous_handler = signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # A wait with a time-out only looks every 50 ms, which would blur a benchmark's timings.
    expired = threading.Event()
    timer = threading.Timer(seconds, _expire, (child, expired))
    timer.daemon = True  # an interrupt must not leave it holding the process open
    try:
        timer.start()
        child.wait()
    finally:
        timer.cancel()
        kill(child)
        child.wait()
        signal.signal(signal.SIGTERM, previous_handler)
    if expired.is_set():
        return None
    return child.returncode


def _expire(child: subprocess.Popen[bytes], expired: threading.Event) -> None:
    expired.set()
    kill(child)


def kill(child: subprocess.Popen[bytes]) -> None:
    """End a child's process group and, if the child is still running, all that it has started."""
    if sys.platform == "win32":
        from agent_kit.testing.windows_job import end

        end(child.pid)
        child.kill()  # in case it could not be put in a job
    else:
        # Playwright starts its web server in a group of its own, and it would keep its port.
        others = process_tree.descendants(child.pid) if child.returncode is None else []
        for pid in [child.pid, *others]:
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)  # which fails unless it leads a group
