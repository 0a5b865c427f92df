"""The kit's commands that are a person's to run, however they are spelled."""

import pytest

VERDICTS = {
    "python3 .claude/hooks/kit.py approve": "deny",
    "py -3 -I .claude/hooks/kit.py approve plan": "deny",
    r"'C:\Python312\Python.exe' '.claude\hooks\kit.py' hook": "deny",
    "agent-starter approve": "deny",
    "agent-starter.exe approve --dry-run": "deny",
    "python -m agent_starter approve": "deny",
    "uv run agent-starter approve": "deny",
    "uvx --from . agent-starter approve": "deny",
    "script -qec 'agent-starter approve' /dev/null": "deny",
    "script -q /dev/null agent-starter approve": "deny",
    "py -3 -m agent_starter uninstall": "ask",
    "echo > .codex/hooks.json": "ask",
    "echo > .codex/config.toml": "ask",
    "agent-starter approve --help": "",
    "echo agent-starter approve": "",
}


@pytest.mark.parametrize("command", VERDICTS)
def test_verdict(project, command):
    assert project.offer(command).verdict == VERDICTS[command]
