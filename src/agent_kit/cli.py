"""The entrance from kit.py. Hooks take a short cut past the argument parser, for speed."""

from __future__ import annotations

import gc
import os
import sys

from agent_kit.project import PLUGIN


def main() -> None:
    arguments = sys.argv[1:]
    try:
        if arguments == ["status-line"]:
            from agent_kit import status_line

            status_line.show()
            _exit_at_once()
        if PLUGIN:
            _yield_to_projects_kit(arguments)
        if arguments[:1] == ["hook"]:
            _answer_hook(*arguments[1:2])
        from agent_kit import commands

        gc.enable()  # kit.py turned it off, and a command may run for long
        sys.exit(commands.run(arguments))
    except Exception as error:
        from agent_kit import error_log

        # kit.py tells of it, since it has to do so too when this module cannot load.
        raise RuntimeError(error_log.describe(error, " ".join(arguments[:1]))) from None


def _yield_to_projects_kit(arguments: list[str]) -> None:
    """Exit if the project has a kit of its own, which the plugin leaves it to."""
    from agent_kit import plugin

    kit = plugin.projects_own_kit()
    if kit and arguments == ["hook"]:
        sys.exit(0)
    if kit:
        sys.exit(f"This project has its own kit: run {kit}")


def _answer_hook(client_name: str = "") -> None:
    from agent_kit import events

    sys.stdout.write(events.handle(sys.stdin.buffer.read(), client_name))
    _exit_at_once()


def _exit_at_once() -> None:
    sys.stdout.flush()
    os._exit(0)  # every file is closed, and an orderly shutdown costs a tenth of the hook
