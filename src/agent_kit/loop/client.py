"""One headless run of the client, and the loop's log."""

from __future__ import annotations

import os
import shutil
import time

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.testing import process


class Client:
    def __init__(self, project: Project, program: str, minutes: float) -> None:
        found = shutil.which(program)
        if not found:
            raise KitError(
                f"There is no {program} to run. Install the client, or name it with --client."
            )
        self.program, self.deadline = os.path.abspath(found), time.monotonic() + 60 * minutes
        self.log = store.private_file(project.home, "loop.log")

    def has_time(self) -> bool:
        return time.monotonic() < self.deadline

    def run(self, prompt: str, root: str) -> None:
        """It may edit files. Any command that the kit or the settings do not allow is refused."""
        # On stdin, because Windows cuts the arguments of npm's claude.cmd at the first line break.
        command = [self.program, "-p", "--permission-mode", "acceptEdits"]
        status, output = process.run(
            command, root, dict(os.environ), self.deadline - time.monotonic(), feed=prompt
        )
        self.note(f"The client ended with status {status}:\n{output.strip()[-2000:]}")

    def note(self, text: str) -> None:
        with open(self.log, "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {text}\n")

    def say(self, text: str) -> None:
        print(text, flush=True)
        self.note(text)
