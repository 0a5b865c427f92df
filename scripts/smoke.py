"""Install, use and remove the kit in a scratch repository, on any system.

The arguments start the shell that the hook is run in: `smoke.py bash -c`, `smoke.py pwsh -Command`.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

TEST = "import unittest\nclass T(unittest.TestCase):\n    def test_sum(self): assert 1 + 1 == {}\n"


def expect(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"failed: {what}")
    print(f"ok: {what}")


def main(shell: list[str], home: Path) -> None:
    project = home / "l'été [1] $x"
    (project / "data").mkdir(parents=True)
    (project / "data/orders.csv").write_text("id\n1\n")
    (project / "test_sum.py").write_text(TEST.format(2))
    scripts = sysconfig.get_path("scripts")
    env = {**os.environ, "HOME": str(home), "USERPROFILE": str(home)}
    env.update(CLAUDE_PROJECT_DIR=str(project), PATH=scripts + os.pathsep + env["PATH"])

    def run(*argv: str, feed: str = "") -> str:
        done = subprocess.run(argv, cwd=project, env=env, input=feed.encode(), capture_output=True)
        if done.returncode:
            sys.exit(f"failed: {argv}\n{done.stdout + done.stderr!r}")
        return done.stdout.decode(errors="replace")

    def fire(event: str, **fields: object) -> str:
        hooks = json.loads((project / ".claude/settings.json").read_bytes())["hooks"]
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(project), **fields}
        command = hooks[event][0]["hooks"][0]["command"]
        return run(*shell, command, feed=json.dumps(payload, ensure_ascii=False))

    def write(name: str) -> dict[str, object]:
        return {"tool_name": "Write", "tool_input": {"file_path": str(project / name)}}

    cli = shutil.which("agent-starter", path=scripts) or "agent-starter"
    run("git", "init", "--quiet")
    run(cli, "init")
    run(cli, "doctor")
    refusal = fire("PreToolUse", **write("data/é.csv"))
    expect('"deny"' in refusal and "\\u00e9" in refusal, "a write to an input is refused")
    expect(not fire("PreToolUse", **write("a.py")), "another write is let through")
    (project / "test_sum.py").write_text(TEST.format(3))
    told = fire("PostToolBatch", tool_calls=[write("test_sum.py")])
    expect("test_sum.py::T::test_sum" in told, "a failing test is named")
    run(cli, "uninstall")
    expect(not (project / ".claude/hooks").exists(), "uninstall removes the hooks")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1:], Path(folder).resolve())
