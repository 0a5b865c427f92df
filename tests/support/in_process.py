"""Drive the runtime in this process, with no git and no test runner.

Hooks go through `events.handle` and commands through `commands.run`. Stand-ins keep the working
tree's snapshots in memory, and give the test results that a test sets.
"""

import contextlib
import hashlib
import io
import json
import shutil

from agent_kit import commands, events, git, project
from agent_kit.errors import KitError
from agent_kit.journal import snapshots, trees
from agent_kit.journal.snapshots import Snapshot
from agent_kit.testing import command, full_suite
from agent_kit.testing.old_code import OldCode
from agent_kit.testing.question import Answer
from agent_kit.testing.recorded_run import Outcome
from agent_kit.testing.suite import SuiteRun
from agent_kit.workflow.state import storage
from support import ROOT
from support.day import Day
from support.wired import Reply


class InProcess(Day):
    def __init__(self, path, monkeypatch):
        super().__init__(path, {})
        self.results = {}  # what the suite gives, by test id
        self.snapshots = {"": {}}
        self.head = ""
        self.write({".git/HEAD": "ref: refs/heads/main\n"}).at_minute(0)
        for folder in (".claude/kit/workflows", ".claude/skills"):
            shutil.copytree(ROOT / "template" / folder, self / folder)
        monkeypatch.chdir(self.path)
        monkeypatch.setenv("AGENT_STARTER_CLOCK", self.env["AGENT_STARTER_CLOCK"])
        monkeypatch.setattr(project, "KIT_HOME", str(self))
        monkeypatch.setattr(git, "run", _no_git)
        monkeypatch.setattr(snapshots, "take", lambda *_: Snapshot(self.snapshot()))
        monkeypatch.setattr(trees, "head", lambda _: self.head)
        monkeypatch.setattr(trees, "changed", lambda _, old, new: self.changed(old, new))
        monkeypatch.setattr(trees, "has_file", lambda _, tree, name: name in self.snapshots[tree])
        monkeypatch.setattr(trees, "differences", lambda *_: [])
        monkeypatch.setattr(trees, "files", lambda _, tree: list(self.snapshots[tree]))
        monkeypatch.setattr(command, "find", lambda _, configured: configured or "pytest")
        monkeypatch.setattr(full_suite, "run", self.run_suites)
        monkeypatch.setattr(OldCode, "ask", lambda *_: Answer())

    def run_suites(self, _, chosen, for_gate):
        return {suite: Outcome(SuiteRun(dict(self.results)), "") for suite in chosen}

    def snapshot(self):
        files = {
            name: content
            for name, (_, content) in self.tree().items()
            if isinstance(content, bytes) and not name.startswith(".claude/")
        }
        tree = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()
        self.snapshots[tree] = files
        return tree

    def changed(self, old, new):
        before = self.snapshots[old]
        after = self.snapshots[new]
        return sorted(name for name in {*before, *after} if before.get(name) != after.get(name))

    def commit(self):
        self.head = self.snapshot()
        return self

    def fire(self, event, **fields):
        return Reply.parse(events.handle(self.payload(event, **fields).encode()), event)

    def kit(self, *args, status=0):
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            exit_status = commands.run(list(args))
        assert exit_status == status, output.getvalue()
        return output.getvalue()

    def workflow(self, name, text):
        return self.write({f".claude/kit/workflows/{name}.md": text})

    def running(self):
        """The stored run."""
        return storage.load_running(project.Project(str(self)))

    def stored(self):
        return json.loads(self.read(".git/agent-starter/flow.json"))


def _no_git(*args, **options):
    raise KitError("git could not be run")
