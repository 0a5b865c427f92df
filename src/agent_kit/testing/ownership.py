"""Which suites speak for a file. A result says nothing of the files that its suite does not own."""

from __future__ import annotations

import os
import posixpath
import re

from agent_kit import git, source
from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.journal.coverage import parents
from agent_kit.project import POLICY, Project
from agent_kit.testing import test_files
from agent_kit.testing.suite import Suite
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from agent_kit.testing.suites import ProjectSuite

REMEDY = f'If it has tests, ask the person to add them to "suites" in {POLICY}.'
# The file that makes a folder a module of its own, by a source file of its language.
_MANIFESTS = {
    "a.go": ("go.mod",),
    "a.rs": ("Cargo.toml",),
    "a.js": ("package.json",),
    "a.py": ("pyproject.toml", "setup.py"),
}
_PACKAGE_NAME = r'(?m)^\s*(?:\{\s*)?(?:"name"\s*:|name\s*=|module)\s*"?([\w@/.-]+)'
# In these, one module can use another only by naming its folder.
_DECLARED_USE = {"go.mod": r"=>\s*\S*{}/?\s", "Cargo.toml": r'\bpath\s*=\s*"[^"]*{}/?"'}


class Ownership:
    def __init__(self, project: Project, suites: list[ProjectSuite]) -> None:
        self.project = project
        self.suites = suites
        self._languages = {
            suite: Suite(suite.command, project.path(suite.folder)).languages() for suite in suites
        }
        self._searches: dict[tuple[ProjectSuite, tuple[str, ...]], bool] = {}
        self._has_tests: dict[str, bool] = {}  # by a module's manifest

    def candidates(self, file: str) -> list[ProjectSuite]:
        """Return the innermost suites that hold a file and test its language."""
        suites = [suite for suite in self.suites if suite.holds(file) and self._speaks(suite, file)]
        depth = max(map(_depth, suites), default=0)
        return [suite for suite in suites if _depth(suite) == depth]

    def concerns(self, suite: ProjectSuite, file: str) -> bool:
        """Tell whether a suite may own a file, or is seen to use it from outside."""
        owners = self.candidates(file)
        if suite in owners:
            return True
        if len(self.suites) == 1:
            return False
        clues = [posixpath.basename(file) + quote for quote in "\"'`"]
        if self._speaks(suite, file) and test_files.language_of(file):
            clues = []  # every package has an index.js of its own
        for owner in owners:
            if owner.folder not in (".", suite.folder):
                clues += self._names_of(owner.folder)
        return bool(clues) and self._mentions(suite, tuple(clues), owners)

    def may_feel(self, suite: ProjectSuite, file: str) -> bool:
        """Tell whether a change could reach a suite by any route, seen or not."""
        if test_files.language_of(file):
            is_near = self._speaks(suite, file)
        else:
            is_near = suite.holds(file) or not self.candidates(file)
        return is_near or self.concerns(suite, file)

    def _names_of(self, folder: str) -> list[str]:
        """Return the ways in which other code would name a folder: by a path, or as a package."""
        names = [f"../{posixpath.basename(folder)}", f"../{folder}", f'"{folder}/', f"'{folder}/"]
        for manifest in ("package.json", "pyproject.toml", "Cargo.toml", "go.mod"):
            if name := re.search(
                _PACKAGE_NAME, read_text(self.project.path(f"{folder}/{manifest}"))
            ):
                names += [f'"{name[1]}"', f"'{name[1]}'", f'"{name[1]}/']
        return names

    def _mentions(
        self, suite: ProjectSuite, clues: tuple[str, ...], owners: list[ProjectSuite]
    ) -> bool:
        """Search a suite's own code and settings. If that cannot be done, it may."""
        if (suite, clues) not in self._searches:
            inner = [owner.folder for owner in owners if _depth(owner) > _depth(suite)]
            places = [
                suite.folder,
                ":!.claude",
                ":!*.md",
                ":!*lock*",
                *(f":!{name}" for name in inner),
            ]
            patterns = [word for clue in clues for word in ("-e", clue)]
            search = ("grep", "-lFI", "--untracked", *patterns, "--", *places)
            try:
                found = git.run(self.project.root, *search, seconds=git.QUICK_SECONDS, ok=(0, 1))
            except KitError:
                found = "unknown"
            self._searches[suite, clues] = any(
                self._speaks(suite, name) for name in found.splitlines()
            )
        return self._searches[suite, clues]

    def reaches(self, suite: ProjectSuite, file: str, tested_files: Collection[str]) -> bool:
        """Tell whether a candidate's command enters the module, such as a crate, that has a file.

        `tested_files` are those in which the suite has been seen to run tests.
        """
        manifest = self._nested_manifest(suite, file)
        known_files = [name for name in tested_files if name]
        if not manifest or not known_files:
            return True
        folder, name = posixpath.split(manifest)
        if any(tested.startswith(f"{folder}/") for tested in known_files):
            return True
        if self._module_has_tests(manifest, file):
            return False
        if name not in _DECLARED_USE:
            return True
        users = {self._nested_manifest(suite, tested) for tested in known_files}
        users.add(f"{suite.folder}/{name}")
        use = _DECLARED_USE[name].format(re.escape(posixpath.basename(folder)))
        return any(re.search(use, read_text(self.project.path(user))) for user in users if user)

    def _speaks(self, suite: ProjectSuite, file: str) -> bool:
        language = test_files.language_of(file)
        return not language or not self._languages[suite] or language in self._languages[suite]

    def _nested_manifest(self, suite: ProjectSuite, file: str) -> str:
        """Return the manifest of the file's module. Empty if that is the suite's own."""
        language = test_files.language_of(file)
        names = [
            name
            for sample, manifests in _MANIFESTS.items()
            for name in manifests
            if test_files.language_of(sample) == language
        ]
        for folder in parents(file):
            if folder == suite.folder:
                break
            for name in names:
                if os.path.isfile(self.project.path(f"{folder}/{name}")):
                    return f"{folder}/{name}"
        return ""

    def _module_has_tests(self, manifest: str, sample: str) -> bool:
        if manifest not in self._has_tests:
            root = self.project.path(posixpath.dirname(manifest))
            language = test_files.language_of(sample)
            files = [
                file for file in source.files(root) if test_files.language_of(file) == language
            ]
            self._has_tests[manifest] = any(_holds_tests(root, file) for file in files)
        return self._has_tests[manifest]


def _depth(suite: ProjectSuite) -> int:
    return len(suite.folder.removeprefix("."))


def _holds_tests(root: str, file: str) -> bool:
    if not test_files.keeps_tests_in_source(file):
        return test_files.is_test(file)
    text = read_text(f"{root}/{file}")
    return test_files.is_test(file) or test_files.with_tests_of(file, text, "") != text


def nothing_tests(files: Iterable[str]) -> str:
    return f"Nothing tests {listed(sorted(files), 5)}."
