"""The project's test suites: each a folder and a command. Hooks import this, so it stays cheap."""

from __future__ import annotations

import posixpath
import zlib

from agent_kit.config import Config
from agent_kit.project import Project
from agent_kit.testing import command
from agent_kit.testing.results import WHOLE


class ProjectSuite:
    """One suite, as guard.json has it."""

    def __init__(self, folder: str, command: str) -> None:
        self.folder = posixpath.normpath(folder.strip().replace("\\", "/"))
        self.command = command.strip()
        self.place = 0  # among the suites of its folder
        self.is_only = True  # whether the project has no other

    def __str__(self) -> str:
        if self.folder == ".":
            return f"`{self.command}`"
        return f"`{self.command}` in {self.folder}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ProjectSuite) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    @property
    def state_name(self) -> str:
        """The name of its history, which outlasts a change of its command."""
        if self.folder == "." and not self.place:
            return "tests"
        return f"tests-{zlib.crc32(ascii(self.folder).encode()):08x}-{self.place}"

    def holds(self, file: str) -> bool:
        return self.folder == "." or file.startswith(f"{self.folder}/")

    def display_id(self, test_id: str) -> str:
        """Return an id that is unique in the project. Every suite has a WHOLE."""
        if test_id == WHOLE and not self.is_only:
            return f"{WHOLE} {self}"
        return test_id


def find(project: Project, config: Config) -> list[ProjectSuite]:
    """Return the suites. With no setting, there is the one that the project's files suggest."""
    suites = [ProjectSuite(setting["folder"], setting["command"]) for setting in config.suites]
    has_root_suite = config.test_command.strip() or not suites
    if has_root_suite and (root_command := command.find(project, config.test_command)):
        suites.insert(0, ProjectSuite(".", root_command))
    suites = list(dict.fromkeys(suites))
    for index, suite in enumerate(suites):
        suite.place = [earlier.folder for earlier in suites[:index]].count(suite.folder)
        suite.is_only = len(suites) == 1
    return suites
