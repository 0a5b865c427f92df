"""A scratch folder, and the installer run in it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support import CLI, ROOT


class Folder:
    def __init__(self, path, env):
        self.path, self.env = Path(path), dict(env)
        self.path.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return self.path / name

    def __str__(self):
        return str(self.path)

    def write(self, files):
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self / name).read_bytes().decode()

    def json(self, name):
        return json.loads((self / name).read_bytes())

    def replace(self, name, old, new):
        assert old in self.read(name)
        return self.write({name: self.read(name).replace(old, new, 1)})

    def append(self, name, text):
        return self.write({name: self.read(name) + text})

    def tree(self):
        """Everything outside .git: each file's mode and bytes, each link's target, each folder."""
        found = {}
        for top, folders, names in os.walk(self.path):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (Path(top, name) for name in folders + names):
                content = (
                    os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()
                )
                found[path.relative_to(self.path).as_posix()] = (path.lstat().st_mode, content)
        return found

    def run(self, *argv, cwd=".", feed=""):
        return subprocess.run(
            [str(word) for word in argv],
            cwd=self / cwd,
            env=self.env,
            input=feed,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=200,
        )

    def git(self, *args):
        done = self.run("git", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, tag=None):
        if not (self / ".git").exists():
            self.git("init", "-qb", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "work", "--allow-empty")
        if tag:
            self.git("tag", tag)
        return self

    def cli(self, *args, status=0):
        """What the installer prints. It must end with `status`, and never in a traceback."""
        done = self.run(CLI, *args)
        assert done.returncode == status and "Traceback" not in done.stderr, (
            done.stdout + done.stderr
        )
        return done.stdout + done.stderr

    def actions(self, *args, status=0):
        """Each file's action, from the JSON report."""
        report = json.loads(self.cli(*args, "--json", status=status))
        return {row["path"]: row["action"] for row in report["files"]}

    def fill_with_template(self):
        shutil.copy(ROOT / "copier.yml", self.path)
        shutil.copytree(
            ROOT / "template", self / "template", ignore=shutil.ignore_patterns("__pycache__")
        )
        return self
