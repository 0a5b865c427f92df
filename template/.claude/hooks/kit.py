# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
# ruff: noqa: PGH004, RUF100
"""Starts the kit, whose source is agent_kit/bundle.txt. Run it with --help to see what it can do.

Python compiles this file afresh for every hook, so it only starts the bundle's own importer.
`agent-starter update` replaces the two together, and an edit holds updates back.
"""

import gc
import marshal
import os
import sys


def install_importer() -> None:
    """Run the bundle's importer.py: from its cache if that is current, or else from its text."""
    folder = os.path.dirname(os.path.abspath(__file__)) + "/agent_kit"
    status = os.stat(folder + "/bundle.txt")
    stamp = (status.st_size, status.st_mtime_ns)
    try:
        with open(f"{folder}/__pycache__/agent_kit.importer.{sys.hexversion}", "rb") as cache:
            _, code = marshal.loads(cache.read())[stamp]  # nosec
    except Exception:
        with open(folder + "/bundle.txt", encoding="utf-8") as bundle:
            code = bundle.read().split("\n==> agent_kit/importer.py <==\n")[-1].split("\n==> ")[0]
    importer = type(sys)("agent_kit.importer")  # an empty module
    exec(code, vars(importer))  # nosec
    importer.install(folder, stamp)


if __name__ == "__main__":
    gc.disable()  # a hook is short and mostly imports; commands turn it on again
    try:
        install_importer()
        from agent_kit.cli import main

        main()
    except Exception as error:
        message = f"agent-starter: the kit is broken ({error}). Run: agent-starter doctor"
        if sys.argv[1:2] != ["hook"]:
            sys.exit(message + ", or get .claude/hooks back from git.")
        import json
        import re

        # The client would run a write unchecked. Not every session can ask the person.
        payload = sys.stdin.buffer.read()
        reply: dict[str, object] = {"systemMessage": message}
        only_reads = re.search(rb'"tool_name": *"(Read|Grep|AskUser|Subagent)', payload)
        can_ask = not sys.argv[2:] and b'"bypassPermissions"' not in payload
        if b'"PreToolUse"' in payload and not only_reads:
            reply["hookSpecificOutput"] = {
                "hookEventName": "PreToolUse",
                "permissionDecision": "ask" if can_ask else "deny",
                "permissionDecisionReason": message,
            }
        print(json.dumps(reply))
