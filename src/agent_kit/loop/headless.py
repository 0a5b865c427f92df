"""Headless runs of the client, within the loop's time limit, and the loop's log."""

from __future__ import annotations

import os
import shutil
import time

from agent_kit import sessions, store
from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.secrets.display import mask_secrets
from agent_kit.testing import process

NO_HOOKS = (
    "the client ran none of the kit's hooks, so nothing guarded it. Look for --bare or "
    '"disableAllHooks" in how it is started, and run agent-starter doctor'
)


class HeadlessClient:
    def __init__(self, project: Project, program: str, minutes: float) -> None:
        path = shutil.which(program)
        if not path:
            raise KitError(
                f"There is no {program} to run. Install the client, or name it with --client."
            )
        self.project = project
        self.failure = ""  # why the latest run ended in an error
        self.ran_hooks = True  # in the latest run
        self.program = os.path.abspath(path)
        self.deadline = time.monotonic() + 60 * minutes
        self.log_path = store.private_file(project.home, "loop.log")

    def has_time(self) -> bool:
        return time.monotonic() < self.deadline

    def run(self, prompt: str, root: str, env: dict[str, str] | None = None) -> None:
        """Run it once. It may edit files, and run what the kit or the settings allow."""
        command = [self.program, "-p", "--permission-mode", "acceptEdits"]
        seconds = self.deadline - time.monotonic()
        pass_id = os.urandom(8).hex()
        env = {**(env or os.environ), sessions.PASS_VARIABLE: pass_id}
        # On stdin, because Windows cuts the arguments of npm's claude.cmd at the first line break.
        status, output = process.run(command, root, env, seconds, feed=prompt)
        self.log(f"The client ended with status {status}:\n{output.strip()[-2000:]}")
        self.ran_hooks = sessions.LATEST_PASS.load(self.project.shared()).get("id") == pass_id
        self.failure = ""
        if status:
            last_words = mask_secrets(self.project, " ".join(output.strip().splitlines()[-3:]))
            self.failure = f"the client ended with status {status}: {last_words[-300:]}".rstrip(
                ":. "
            )

    def fault(self) -> str:
        """Return why another run like the latest is of no use. Empty if it may be."""
        if self.failure or self.ran_hooks:
            return self.failure
        return NO_HOOKS

    def log(self, text: str) -> None:
        with open(self.log_path, "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {text}\n")

    def report(self, text: str) -> None:
        """Tell the person, and log it."""
        print(text, flush=True)
        self.log(text)
