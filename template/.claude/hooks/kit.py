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
        said = f"agent-starter: the kit is broken ({error}). Run: agent-starter doctor"
        if sys.argv[1:2] != ["hook"]:
            if isinstance(error, (ImportError, SyntaxError)):
                sys.exit(f"{said}, or get .claude/hooks back from git.")
            raise
        # The runtime cannot start. The client would run a write unchecked, so ask the person.
        import json
        import re

        payload = sys.stdin.buffer.read()
        reads = re.search(rb'"tool_name": *"(Read|Grep|AskUserQuestion)"', payload)
        reply: dict[str, object] = {"systemMessage": said}
        if b'"PreToolUse"' in payload and not reads:
            verdict = "deny" if "codex" in sys.argv else "ask"  # Codex cannot ask
            ask = {"permissionDecision": verdict, "permissionDecisionReason": said}
            reply["hookSpecificOutput"] = {"hookEventName": "PreToolUse", **ask}
        print(json.dumps(reply))
