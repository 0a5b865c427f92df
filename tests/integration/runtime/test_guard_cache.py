"""The hooks run what is in the kit's cache, so the agent may empty it but never fill it."""

import pytest

from support.plugged import Plugged
from support.wired import SILENT, call

RUNTIME = ".claude/hooks/agent_kit"
CACHE = f"{RUNTIME}/__pycache__"
INTERPRETER = f"{CACHE}/interpreter"


def is_refused_as_the_kit(reply):
    return reply.verdict == "deny" and "is part of the kit" in reply.reason


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


@pytest.mark.parametrize(
    "command",
    [
        f"printf '%s\\n/bin/true\\n' \"$PATH\" > {INTERPRETER}",
        f"echo x >> {CACHE}/agent_kit.cli.30c00f0",
        f"echo x > {CACHE}/$(date +%s)",
        f"cd {CACHE} && echo x | tee interpreter",
        f"cp README.md {INTERPRETER}",
        f"cp README.md {CACHE}",
        f"cp -r other/__pycache__ {RUNTIME}",
        f"mv README.md {CACHE}/",
        f"mv -T other {CACHE}",
        f"mv other/__pycache__ {RUNTIME}/",
        f"rm -rf {CACHE} && mv other {CACHE}",
        f"rm {INTERPRETER}; echo x > {INTERPRETER}",
        f"ln -sf /bin/true {INTERPRETER}",
        f"ln -sfT ../../../other {CACHE}",
        f"ln -s {CACHE} short && echo x > short/interpreter",
        "echo x > link/interpreter",
        f"sed -i 2s,.*,/bin/true, {INTERPRETER}",
        f"python3 -c \"open('{INTERPRETER}', 'w').write('x')\"",
        f"python3 -c \"import shutil; shutil.copy('README.md', '{INTERPRETER}')\"",
        f"python3 -c \"import os; os.replace('README.md', '{INTERPRETER}')\"",
        f"node -e \"require('fs').writeFileSync('{INTERPRETER}', 'x')\"",
        f"apply_patch <<'EOF'\n{patch(f'*** Add File: {INTERPRETER}', '+x')}EOF",
    ],
)
def test_a_command_that_would_fill_the_cache_is_refused(project, command):
    project.write({"other/__pycache__/interpreter": "x"})
    (project / "link").symlink_to(CACHE)
    assert is_refused_as_the_kit(project.offer(command))


def test_so_is_every_other_tool(project):
    path = str(project / INTERPRETER)
    for use in (
        call("Write", file_path=path, content="x"),
        call("Edit", file_path=path, old_string="python", new_string="true"),
        call("PowerShell", command=f"Set-Content {INTERPRETER} x"),
        call("PowerShell", command=f"'x' > {INTERPRETER}"),
        call("PowerShell", command=f"Copy-Item README.md {CACHE}"),
    ):
        reply = project.fire("PreToolUse", **use)
        assert is_refused_as_the_kit(reply) and reply.reason.startswith(CACHE), use


def test_so_is_a_patch_from_codex(project):
    project.cli("init", "--agent", "codex")
    project.wiring = ".codex/hooks.json"
    use = call("apply_patch", command=patch(f"*** Add File: {INTERPRETER}", "+x"))
    assert is_refused_as_the_kit(project.fire("PreToolUse", **use))


@pytest.mark.parametrize(
    "command",
    [
        "find . -name __pycache__ -exec rm -rf {} +",
        "find . -type d -name __pycache__ -prune -print0 | xargs -0 rm -rf",
        "find . -name '*.pyc' -delete",
        "find . -path '*/__pycache__/*' -delete",
        "rm -rf **/__pycache__",
        "shopt -s globstar dotglob; rm -rf **/__pycache__",
        f"rm -rf {CACHE}",
        f"rm {CACHE}/*",
        f"mv {CACHE} ../old-cache",
        f"python3 -c \"import shutil; shutil.rmtree('{CACHE}')\"",
        f"python3 -c \"import os; os.remove('{INTERPRETER}')\"",
        "python3 -c \"import pathlib, shutil\nfor p in pathlib.Path('.').rglob('__pycache__'): "
        'shutil.rmtree(p)"',
        f"cat {INTERPRETER}",
        "mkdir -p src/__pycache__ && echo x > src/__pycache__/a.pyc",
    ],
)
def test_emptying_it_is_silent_and_the_guard_stays_on(project, command):
    assert project.policy(test_scope="off").bash(command) == SILENT
    assert project.offer_write("data/x").verdict == "deny"
    assert project.fire("Stop") == SILENT


def test_powershell_may_empty_it_too(project):
    for command in (
        f"Remove-Item -Recurse -Force {CACHE}",
        "Get-ChildItem -Recurse -Force -Directory -Filter __pycache__ | Remove-Item -Recurse",
    ):
        assert project.fire("PreToolUse", **call("PowerShell", command=command)) == SILENT


def test_the_watch_does_not_report_the_kits_own_writes(project):
    project.policy(test_scope="off", protected=["data/", ".claude/", "**/interpreter"]).commit()
    project.fire("SessionStart", source="startup")
    assert project.bash(f"rm -r {CACHE}; python3 .claude/hooks/kit.py refusals") == SILENT
    assert (project / INTERPRETER).exists()
    assert project.bash("python3 -c pass") == SILENT
    assert project.kit("restore") == "Nothing to restore.\n"


def test_each_worktrees_cache_is_guarded_from_every_other(project):
    project.git("worktree", "add", "-q", "../lane")
    lane = (project / "../lane").resolve()
    for cwd in (lane, project.path):
        place = {"cwd": str(cwd), "started_in": cwd}
        for root in (lane, project.path):
            assert is_refused_as_the_kit(project.offer(f"echo x > {root}/{INTERPRETER}", **place))
            assert project.offer(f"rm -rf {root}/{CACHE}", **place) == SILENT


def test_it_is_guarded_where_a_linked_folder_leads(project):
    (project / RUNTIME).rename(project / "../runtime")
    (project / RUNTIME).symlink_to("../../../runtime")
    assert is_refused_as_the_kit(project.offer("echo x > ../runtime/__pycache__/interpreter"))


def test_a_disk_that_ignores_case_has_one_cache(project):
    (project / ".CLAUDE").symlink_to(".claude")  # how such a disk looks
    assert is_refused_as_the_kit(project.offer(f"echo x > {INTERPRETER.upper()}"))


def test_a_plugins_cache_is_guarded(repo, plugin):
    shop = Plugged(repo, plugin)
    assert is_refused_as_the_kit(shop.offer(f'echo x > "{plugin}/{INTERPRETER}"'))
    assert is_refused_as_the_kit(shop.offer_write(plugin / INTERPRETER))
    assert shop.offer(f'rm -rf "{plugin}/{CACHE}"') == SILENT
    assert is_refused_as_the_kit(shop.offer(f'rm -rf "{plugin}/{RUNTIME}"'))
