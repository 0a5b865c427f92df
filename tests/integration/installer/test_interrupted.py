"""A kill before each write, after which a rerun must end where an undisturbed run does."""

import shutil

import pytest

from agent_starter import render
from agent_starter.checks import proof
from agent_starter.cli import cli
from support.folder import Folder

pytestmark = pytest.mark.slow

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
    monkeypatch.setattr(proof, "why_unguarded", lambda _: "")  # that runtime guards nothing
    monkeypatch.setenv("HOME", fork.env["HOME"])
    return fork


def run_here(arguments):
    """Run the installer in this process, which keeps the renders, and return its status."""
    with pytest.raises(SystemExit) as end:
        cli.main(arguments)
    return end.value.code


@pytest.mark.parametrize(
    ("name", "files"),
    [("init", {}), ("init", THEIRS), ("update", THEIRS), ("uninstall", THEIRS)],
)
def test_a_rerun_converges(scratch, small_fork, name, files):
    shop = scratch("shop").write(files)
    commands = {
        "init": ["init", str(shop), "--template", str(small_fork)],
        "update": ["update", str(shop), "--take", REVIEWER],
        "uninstall": ["uninstall", str(shop)],
    }
    if name != "init":
        run_here(commands["init"])
    if name == "update":
        shop.append(REVIEWER, "mine\n").replace(".claude/skills/next/SKILL.md", "---", "Mine.\n---")
        for path in (REVIEWER, ".claude/skills/next/SKILL.md", ".claude/hooks/agent_kit/a.py"):
            small_fork.append(f"template/{path}", "# new\n")
        shutil.rmtree(small_fork / "template/.claude/skills/reliability")
        (small_fork / "template/.claude/hooks/agent_kit/b.py").rename(
            small_fork / "template/.claude/hooks/agent_kit/c.py"
        )
    start = Folder(shutil.copytree(shop.path, shop.path.with_name("start")), shop.env)
    assert run_here(commands[name]) == 0
    expected = shop.tree()

    for number in range(1, 100):
        shutil.rmtree(shop.path)
        shutil.copytree(start.path, shop.path)
        if not shop.is_killed_before_write(number, *commands[name]):
            break
        assert run_here(commands[name]) == 0
        assert shop.tree() == expected, f"killed before write {number}"
    assert number > 6
