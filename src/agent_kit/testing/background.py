"""A command that is watched while it runs, such as a server, and stopped with all it started."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time

from agent_kit.testing import process, process_tree
from agent_kit.testing.suite import Suite

GRACE_SECONDS = 5  # to end by itself, which is when `docker compose up` stops its containers
POLL_SECONDS = 0.05
_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class Background:
    """`with Background(command) as running:` starts it, and stops it however the block ends.

    Its input is empty. For a server it is held open, since some stop when their input ends.
    """

    def __init__(self, command: Suite, is_server: bool = False) -> None:
        self._command = command
        self._stdin = subprocess.PIPE if is_server else subprocess.DEVNULL
        self._output = b""
        self._last_output_at = time.monotonic()

    def __enter__(self) -> Background:
        command = self._command
        with contextlib.ExitStack() as stack:
            path = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "output")
            writer = stack.enter_context(open(path, "ab"))
            self._reader = stack.enter_context(open(path, "rb"))
            for number in _ENDING_SIGNALS:  # when the kit is ended, the command has to end with it
                previous_handler = signal.signal(number, _end_kit)
                stack.callback(signal.signal, number, previous_handler)
            env = {**command.env, "PYTHONUNBUFFERED": "1"}
            self._child = process.start(command.command, command.root, env, writer, self._stdin)
            if self._child.stdin:
                stack.enter_context(self._child.stdin)
            stack.callback(self._stop)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def wait(self, seconds: float = POLL_SECONDS) -> int | None:
        """Return the exit status, or None if it is still running after that long."""
        try:
            return self._child.wait(seconds)
        except subprocess.TimeoutExpired:
            return None

    def new_output(self) -> str:
        """Return what it has printed since its output was last looked at."""
        printed = self._reader.read()
        if printed:
            self._output = (self._output + printed)[-process.MAX_OUTPUT :]
            self._last_output_at = time.monotonic()
        return process.decode(printed)

    def output(self) -> str:
        self.new_output()
        return process.decode(self._output)

    def quiet_seconds(self) -> float:
        """Return how long it has printed nothing."""
        self.new_output()
        return time.monotonic() - self._last_output_at

    def listening_ports(self) -> list[int]:
        pid = self._child.pid
        return process_tree.listening_ports([pid, *process_tree.descendants(pid)])

    def _stop(self) -> None:
        _ignore_ending_signals()
        descendants: list[int] = []
        try:
            if sys.platform != "win32" and self._child.poll() is None:
                descendants = process_tree.descendants(self._child.pid)
                self._ask_to_end([self._child.pid, *descendants])
        finally:
            process.kill(self._child)
            if sys.platform != "win32":
                _send(descendants, signal.SIGKILL)
            self._child.wait()

    def _ask_to_end(self, pids: list[int]) -> None:
        _send(pids, signal.SIGTERM)
        deadline = time.monotonic() + GRACE_SECONDS
        self.wait(GRACE_SECONDS)
        # The shell ends at once, and the server under it may take longer.
        while process_tree.listening_ports(pids) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


def _end_kit(signal_number: int, _frame: object) -> None:
    _ignore_ending_signals()
    if signal_number == signal.SIGINT:
        raise KeyboardInterrupt
    sys.exit(1)


def _ignore_ending_signals() -> None:
    """Keep a second Ctrl-C from cutting the stop short, which would leave the command running."""
    for number in _ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def _send(pids: list[int], signal_number: int) -> None:
    for pid in pids:
        with contextlib.suppress(OSError):  # it has ended
            os.kill(pid, signal_number)
