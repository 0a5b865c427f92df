"""Where there is no sh, doctor reaches the hooks through PowerShell."""

import pytest

from agent_starter import hook_shell
from support import TOOLS
from support.wired import call


@pytest.mark.skipif(not (TOOLS / "bin/pwsh").exists(), reason="PowerShell is not installed")
def test_with_powershell_alone(project, monkeypatch):
    monkeypatch.setattr(hook_shell, "_find_sh", lambda: None)
    monkeypatch.setenv("HOME", project.env["HOME"])
    monkeypatch.setenv("PATH", f"{project.env['PATH']}:{TOOLS / 'bin'}")
    feed = project.payload("PreToolUse", **call("Bash", command="rm data/orders.csv"))
    result = hook_shell.run(project.path, project.commands("Stop")[0], feed)
    assert result.status == 0
    assert result.parse_json()["hookSpecificOutput"]["permissionDecision"] == "deny"
    code = "print('$é', 1, sep=' at '); raise SystemExit(1)"
    assert hook_shell.with_kit_python(project.path, "-c", code) == (1, "$é at 1", "")
