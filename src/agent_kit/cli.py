"""The entrance from kit.py. Hooks take a short cut past the argument parser, for speed."""

from __future__ import annotations

import gc
import os
import sys

from agent_kit.project import PLUGIN


def main() -> None:
    if sys.argv[1:] == ["status-line"]:
        from agent_kit import status_line

        return status_line.show()
    if PLUGIN:
        from agent_kit import plugin

        if own := plugin.own_kit():
            sys.exit(0 if sys.argv[1:] == ["hook"] else f"This project has its own kit: run {own}")
    if sys.argv[1:2] != ["hook"]:
        from agent_kit import commands

        sys.exit(commands.run(sys.argv[1:]))

    gc.disable()
    from agent_kit import events

    sys.stdout.write(events.handle(sys.stdin.buffer.read(), *sys.argv[2:3]))
    sys.stdout.flush()
    os._exit(0)  # every file is closed, and an orderly shutdown costs a tenth of the hook
