"""What the benchmarks share: scratch folders, peers, timing and tables."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from support import ROOT, environment
from support.folder import Folder
from support.wired import Project

# Not a shim or a venv's link, which start more slowly and would flatter every ratio.
PYTHON = os.path.realpath(sys.executable)


class Scratch:
    def __init__(self, path):
        self.path = Path(path).resolve()
        for name in ("home", "bin", "tmp"):
            (self.path / name).mkdir()
        (self.path / "bin/python3").symlink_to(PYTHON)
        (self.path / "bin/pytest").symlink_to(ROOT / ".venv/bin/pytest")
        # A large commit would otherwise start packing in the background, under the timings.
        (self.path / "home/.gitconfig").write_text("[gc]\nauto = 0\n[maintenance]\nauto = false\n")
        self.env = {**environment(self.path / "home"), "TMPDIR": str(self.path / "tmp")}
        self.env["PATH"] = f"{self.path / 'bin'}{os.pathsep}{self.env['PATH']}"

    def folder(self, name):
        return Project(self.path / name, self.env)

    def project(self, name):
        """A repository with the kit installed, committed and compiled."""
        project = self.folder(name).commit()
        project.cli("init")
        project.warm_cache()
        return project.commit()

    def peers(self, *requirements):
        """Install packages into a scratch venv, and return its bin folder."""
        uv, venv = ROOT / ".venv/bin/uv", self.path / "peers"
        self.fetch(uv, "venv", "--quiet", "--python", PYTHON, venv)
        self.fetch(uv, "pip", "install", "--quiet", "--compile", "--python", venv, *requirements)
        return venv / "bin"

    def fetch(self, *argv):
        """Run a package client, with the caller's variables for proxies and indexes."""
        env = {**os.environ, "HOME": self.env["HOME"]}
        succeeded(Folder(self.path, env).run(*argv))


def succeeded(done, status=0):
    if done.returncode != status:
        raise SystemExit(f"{done.args} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@dataclass
class Contender:
    """A process to time. Its output is checked every time: a quick failure is not a result."""

    folder: Folder
    argv: list
    feed: str = ""
    prepare: Callable = lambda: None
    check: Callable = lambda output: True
    status: int = 0
    times: list = field(default_factory=list)
    peak: int = 0  # in bytes, of the largest process; known once it is warm

    def once(self, *wrapper):
        self.prepare()
        argv = [str(word) for word in (*wrapper, *self.argv)]
        env = {**self.folder.env, "CLAUDE_PROJECT_DIR": str(self.folder)}
        started = time.perf_counter()
        # No timeout: with one, subprocess polls for the exit, which adds up to a millisecond.
        done = subprocess.run(
            argv, cwd=self.folder.path, env=env, input=self.feed, capture_output=True, text=True
        )
        took = time.perf_counter() - started
        if not self.check(succeeded(done, self.status)):
            raise SystemExit(f"{argv} {self.feed} did not do its job:\n{done.stdout}{done.stderr}")
        return took, done.stderr

    def warm_up(self):
        # A direct child's peak would count this process's memory, so GNU time stands between.
        self.peak = 1024 * int(self.once("/usr/bin/time", "-f", " %M")[1].split()[-1])

    @property
    def median(self):
        return statistics.median(self.times)


def race(contenders, rounds):
    """Warm up, then take turns, so that a busy spell falls on all contenders alike."""
    for contender in contenders:
        if not contender.peak:
            contender.warm_up()
    for _ in range(rounds):
        for contender in contenders:
            contender.times.append(contender.once()[0])


def hook(project, event, expect="", prepare=lambda: None, **fields):
    """An event through its command in settings.json. It must say `expect`; None is anything."""
    [command] = project.commands(event, fields.get("tool_name") or fields.get("command_name", ""))
    return Contender(
        project,
        ["/bin/sh", "-c", command],
        project.payload(event, **fields),
        prepare,
        lambda output: (
            "failed (" not in output and (not output if expect == "" else (expect or "") in output)
        ),
    )


def many_files(folder, top, count):
    """Small files that all differ, a hundred to a folder."""
    return folder.write({f"{top}/{n // 100}/{n}.csv": f"id\n{n}\n" for n in range(count)})


def ms(seconds):
    return f"{seconds * 1000:,.{int(seconds < 0.1)}f} ms"


def megabytes(size):
    return f"{size / 2**20:,.1f} MB"


def table(heads, rows):
    for row in (heads, ["---"] * len(heads), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
