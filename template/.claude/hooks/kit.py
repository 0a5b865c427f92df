# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
# ruff: noqa: PGH004, RUF100
"""Starts the kit, which lives in agent_kit/. Run it with --help to see what it can do."""

import os
import sys

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.abspath(__file__)))
    try:
        from agent_kit.cli import main

        main()
    except Exception as error:
        if sys.argv[1:] != ["hook"]:
            raise
        # The runtime cannot start. The client would run the call unchecked, so ask the person.
        import json

        said = f"agent-starter: the kit is broken ({error}). Run: agent-starter doctor"
        ask = {"permissionDecision": "ask", "permissionDecisionReason": said}
        reply: dict[str, object] = {"systemMessage": said}
        if b'"PreToolUse"' in sys.stdin.buffer.read():
            reply["hookSpecificOutput"] = {"hookEventName": "PreToolUse", **ask}
        print(json.dumps(reply))
