"""A kill before each write, after which a rerun must end where an undisturbed run does."""

import os
import shutil

import pytest

from agent_starter import render
from agent_starter.commands import init, uninstall, update
from support.folder import Folder

REVIEWER = ".claude/agents/reviewer.md"
THEIRS = {".claude/settings.json": '{"hooks": {}}', "AGENTS.md": "x"}


@pytest.fixture
def small_fork(fork, monkeypatch):
    """A runtime of three files and one render for each version, to keep the many runs quick."""
    shutil.rmtree(fork / "template/.claude/hooks/agent_kit")
    fork.write({f"template/.claude/hooks/agent_kit/{name}.py": "" for name in "ab"}).commit()
    real, rendered = render.render, {}

    def once(template, answers):
        if template.origin.digest not in rendered:
            rendered[template.origin.digest] = real(template, answers)
        return rendered[template.origin.digest]

    monkeypatch.setattr(render, "render", once)
    monkeypatch.setenv("HOME", fork.env["HOME"])
    return fork


def killed_before_write(number, command, start):
    """Run `command` in a child that dies outright at that write. False if it finishes first."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 9

    def dying(real):
        def write(*args, **more):
            if str(args[-1]).startswith(str(start)) and not str(args[-1]).endswith("-draft"):
                count.append(1)
                if len(count) == number:
                    os.kill(os.getpid(), 9)
            return real(*args, **more)

        return write

    count = []
    os.replace, os.unlink = dying(os.replace), dying(os.unlink)
    try:
        command()
    finally:
        os._exit(0)


@pytest.mark.parametrize(
    ("name", "files"),
    [("init", {}), ("init", THEIRS), ("update", THEIRS), ("uninstall", THEIRS)],
)
def test_a_rerun_converges(scratch, small_fork, name, files):
    shop = scratch("shop").write(files)
    target, output = str(shop), {"dry_run": False, "as_json": True}
    commands = {
        "init": lambda: init.run(
            target, init.Options(None, (), str(small_fork), None, False), **output
        ),
        "update": lambda: update.run(
            (target,), update.Options(None, None, take=(REVIEWER,)), check=False, **output
        ),
        "uninstall": lambda: uninstall.run(target, **output),
    }
    if name != "init":
        commands["init"]()
    if name == "update":
        shop.append(REVIEWER, "mine\n").replace(".claude/skills/next/SKILL.md", "---", "Mine.\n---")
        for path in (REVIEWER, ".claude/skills/next/SKILL.md", ".claude/hooks/agent_kit/a.py"):
            small_fork.append(f"template/{path}", "# new\n")
        shutil.rmtree(small_fork / "template/.claude/skills/reliability")
        (small_fork / "template/.claude/hooks/agent_kit/b.py").rename(
            small_fork / "template/.claude/hooks/agent_kit/c.py"
        )
    start = Folder(shutil.copytree(shop.path, shop.path.with_name("start")), shop.env)
    assert commands[name]() == 0
    expected = shop.tree()

    for number in range(1, 100):
        shutil.rmtree(shop.path)
        shutil.copytree(start.path, shop.path)
        if not killed_before_write(number, commands[name], shop):
            break
        assert commands[name]() == 0
        assert shop.tree() == expected, f"killed before write {number}"
    assert number > 6
