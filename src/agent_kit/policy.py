"""The policy in force: guard.json, the locked tests, and the paths that they guard."""

from __future__ import annotations

from agent_kit.config import Config
from agent_kit.guard import locks
from agent_kit.journal import watch
from agent_kit.project import Project
from agent_kit.sessions import Session


class Policy:
    """What the hook and `kit.py explain` judge a call by."""

    def __init__(self, project: Project, session: Session | None = None) -> None:
        self.config = Config(project)
        self.are_rules_off = bool(session and session.is_off("rules"))  # but those on secrets
        if session and session.is_off("tests"):
            self.config.test_scope = "off"
        locked_files, locks_error = locks.read(project)
        self.scope = watch.scope_in_force(project, self.config.scope(locked_files))
        # Faults in either file. Until they are fixed, its last good version holds.
        self.errors = f"{self.config.error} {locks_error}".strip()
