"""Seeded interleavings of a person's and an agent's changes, in process and with real git."""

import contextlib
import io
import os
import random
import shutil

import pytest

from agent_kit import commands, events, project
from agent_kit.journal import history
from support.wired import Project, Reply, call

NAMES = ["a.py", "src/b.py", "src/deep/c.py", "notes.md", ".env", "local/d.db"]
START = {".gitignore": ".env\nlocal/\n", "a.py": "a\n", "src/b.py": "b\n"}
POLICY = '{"protected": [], "packs": [], "test_scope": "off", "test_command": "true"}'
GIT_STEPS = ["add -A", "commit -qam work", "restore .", "reset -q --hard", "clean -qfdx -e .claude"]
GIT_STEPS += ["stash -qu", "stash clear", "commit -qa --amend -m again", "gc -q --prune=now"]


class Killed(BaseException):
    pass


class Room(Project):
    """A repository where two take turns, and the kit may be killed at any write to its state."""

    def __init__(self, folder, seed, monkeypatch):
        super().__init__(folder.path, folder.env)
        self.random = random.Random(seed)
        self.versions = set()  # what was there at a checkpoint
        self.kill_chance = 0
        self.write({**START, ".claude/guard.json": POLICY}).commit()
        monkeypatch.chdir(self.path)
        monkeypatch.setattr(project, "KIT_HOME", str(self))
        for name, value in self.env.items():
            monkeypatch.setenv(name, value)
        for name in ("replace", "remove", "open", "link"):
            monkeypatch.setattr(os, name, self.mortal(getattr(os, name)))

    def mortal(self, function):
        def run(path, *args, **options):
            if "agent-starter" in str(path) and self.random.random() < self.kill_chance:
                raise Killed
            return function(path, *args, **options)

        return run

    def files(self):
        return {(name, self.read(name)) for name in NAMES if (self / name).is_file()}

    def fire(self, event, **fields):
        reply = Reply.parse(events.handle(self.payload(event, **fields).encode()), event)
        assert "failed (" not in reply.shown
        return reply

    def kit(self, *args):
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            return commands.run(list(args))

    def change_a_file(self, name=None):
        name = name or self.random.choice(NAMES)
        if self.random.random() < 0.25:
            (self / name).unlink(missing_ok=True)
        else:  # always of one size, so that only the content tells
            self.write({name: f"{self.random.random():.9f}\n"})
        return name

    def change_anything(self):
        chance = self.random.random()
        if chance < 0.3:
            self.run("git", *self.random.choice(GIT_STEPS).split())
        elif chance < 0.4:
            shutil.rmtree(self / "src", ignore_errors=True)
        else:
            self.change_a_file()

    def command(self, action):
        use = call("Bash", command="./script")
        with contextlib.suppress(Killed):
            self.fire("PreToolUse", **use)
            self.versions |= self.files()
        action()
        with contextlib.suppress(Killed):
            self.fire("PostToolUse", **use)
            if self.kill_chance == 0:
                self.versions |= self.files()
            self.fire("PostToolBatch", tool_calls=[use])

    def edit(self):
        name = self.random.choice(NAMES)
        use = call("Write", file_path=str(self / name), content="")
        with contextlib.suppress(Killed):
            self.fire("PreToolUse", **use)
            self.versions |= {version for version in self.files() if version[0] == name}
        self.change_a_file(name)
        with contextlib.suppress(Killed):
            self.fire("PostToolBatch", tool_calls=[use])

    def can_recover(self, name, text):
        """Try each step that changed the file, as a person would from `undo --list PATH`."""
        if (name, text) in self.files():
            return True
        for entry in history.read(project.Project(str(self))):
            if name in entry["files"] and entry["files"][name][0]:
                self.kit("undo", history.step_name(entry), name)
                offered = self.path.glob(f".git/agent-starter/displaced/*-earlier/{name}")
                if (name, text) in self.files() or any(f.read_text() == text for f in offered):
                    return True
        return False


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 8))))
def test_every_version_at_a_checkpoint_is_recoverable(scratch, monkeypatch, seed):
    room = Room(scratch("room"), seed, monkeypatch)
    room.kill_chance = 0.02 * (seed % 2)

    def undo():
        with contextlib.suppress(Killed):
            room.kit("undo")

    def new_turn():
        with contextlib.suppress(Killed):
            room.fire("UserPromptSubmit", prompt="Next")

    steps = [room.change_anything, room.edit, undo, new_turn]
    steps += [lambda: room.command(room.change_anything)] * 3
    for _ in range(30):
        room.random.choice(steps)()
    room.kill_chance = 0
    room.kit("undo", "--list")
    assert len(room.versions) > 3
    assert [version for version in sorted(room.versions) if not room.can_recover(*version)] == []


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 8))))
def test_undo_takes_back_the_turn_and_none_of_the_persons_work(scratch, monkeypatch, seed):
    room = Room(scratch("room"), seed, monkeypatch)
    for _ in range(4):
        room.change_a_file()
    room.fire("UserPromptSubmit", prompt="Work")
    expected = dict(room.files())
    for _ in range(12):
        chance = room.random.random()
        if chance < 0.2:
            name = room.random.choice(NAMES)
            expected[name] = room.write({name: f"person {chance}"}).read(name)
        elif chance < 0.5:
            room.edit()
        else:
            room.command(room.change_a_file)
    room.kit("undo")
    assert dict(room.files()) == expected
