"""One check's run on a tree: in the real one, or in a scratch copy."""

from __future__ import annotations

import glob
import os
import re
import shutil
import time
import zlib
from typing import Literal, NamedTuple

from agent_kit import git, source, store
from agent_kit.errors import KitError
from agent_kit.journal import snapshots, trees
from agent_kit.project import POLICY, Project, folder_and_parents, is_within
from agent_kit.testing import process, scratch
from agent_kit.verify.checks import output
from agent_kit.verify.checks.results import CheckRun, Place, Results
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.testing.bench import Bench
    from agent_kit.testing.scratch import ScratchCopy
    from agent_kit.testing.suite import Suite
    from agent_kit.verify.checks.check import Check
    from agent_kit.verify.checks.output import Problem

QUICK_SECONDS = 1.0  # a check that takes longer waits for the stop
MAX_SECONDS_AFTER_EDIT = 3.0
_TREES_COMPARED = 2
_VARIABLES = {
    "CI": "true",
    "NO_COLOR": "1",
    "RUFF_NO_CACHE": "true",
    "RUFF_OUTPUT_FORMAT": "concise",
    # Nothing may be fetched or installed.
    "UV_NO_SYNC": "1",
    "UV_OFFLINE": "1",
    "PIP_NO_INDEX": "1",
    "npm_config_yes": "false",
    "npm_config_offline": "true",
    "pnpm_config_verify_deps_before_run": "false",
    "COREPACK_ENABLE_NETWORK": "0",
    "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1",  # or it asks for the latest version
    "GOPROXY": "off",
    "CARGO_NET_OFFLINE": "true",
    "RUSTUP_AUTO_INSTALL": "0",
}
_DROPPED_VARIABLES = ("GITHUB_ACTIONS", "FORCE_COLOR")  # which change the output's form
_NOT_INSTALLED = (
    r"(?m)^.*(?:: (?:command )?not found$|: No module named \w+$|no such (?:sub)?command"
    r"|is not installed for the toolchain|Failed to spawn|npx canceled|ENOTCACHED"
    r"|is not recognized as an internal|make.*: No such file or directory$).*"
)
_PACKAGE_FOLDERS = (
    "node_modules",
    *(f"{name}/{lib}/site-packages" for name in (".venv", "venv") for lib in ("lib/*", "Lib")),
)


class Standing(NamedTuple):
    """How a check fares in the real tree."""

    check: Check
    outcome: Literal["passed", "has-findings", "broken", "not-run"]
    summary: str


def is_quick(project: Project, check: Check) -> bool:
    """Tell whether to run a check after an edit. An unknown tool has to prove quick first."""
    if check.tool and not check.tool.is_quick:
        return False
    seconds = Results(project, str(check)).seconds_needed("real")
    if seconds is None:
        return bool(check.tool)
    return seconds <= QUICK_SECONDS


class Runs:
    """Asking for a result raises KitError, with the cause, if there is none to be had."""

    def __init__(self, bench: Bench, check: Check, is_after_edit: bool = False) -> None:
        self.bench = bench
        self.check = check
        self.project = bench.project
        self.is_after_edit = is_after_edit
        self.results = Results(self.project, str(check), _installs_stamp(self.project, check))

    def standing(self, afresh: bool = False) -> Standing:
        check = self.check
        try:
            run = self.now(afresh)
        except KitError as error:
            return Standing(check, "not-run", f"{check} was not run: {error}")
        if not run.has_failed:
            return Standing(check, "passed", f"{check} passes.")
        summary = f"{check} {run.describe()}."
        return Standing(check, "has-findings" if run.problems else "broken", summary)

    def now(self, afresh: bool = False) -> CheckRun:
        """Return the result in the real tree."""
        tree = self.bench.now.tree
        if not afresh and (known := self.known("real", tree)):
            return known
        self._admit("real")
        suite = real_suite(self.project, self.check, self._cache("real"))
        if cause := why_not_installed(self.check, suite):
            raise KitError(cause)
        litter = self._absent_litter()
        try:
            return self._run(suite, self.project.root, "real", tree)
        finally:
            for path in filter(os.path.isfile, litter):
                os.remove(path)

    def in_copy(self, tree: str) -> CheckRun:
        if known := self.known("copy", tree):
            return known
        self._admit("copy")
        copy = self._copy_at(tree)
        if not os.path.isdir(os.path.join(copy.root, self.check.folder)):
            return CheckRun(False, [], False, "")
        suite = copy.suite(self.check.read_only_command(self._cache("copy")), self.check.folder)
        _complete_environment(suite, copy.root)
        return self._run(suite, copy.root, "copy", tree)

    def has_copy_shown(self, problems: list[Problem]) -> bool:
        """Tell whether an earlier control has found these, on whichever lines they were then."""
        wanted = {(problem.file, problem.message) for problem in problems}
        runs = (self.results.get("copy", tree) for tree in self.results.trees("copy"))
        return any(wanted <= {(each.file, each.message) for each in run.problems} for run in runs)

    def known(self, place: Place, tree: str) -> CheckRun | None:
        """Return the result for a tree, or for a recent one that has the same code."""
        kept = self.results.trees(place)
        if tree in kept:
            return self.results.get(place, tree)
        for other in kept[:_TREES_COMPARED]:
            if self._has_same_code(other, tree):
                return self.results.get(place, other)
        return None

    def _copy_at(self, tree: str) -> ScratchCopy:
        if self.is_after_edit and self.results.is_slow_to_copy():
            raise KitError("a scratch copy takes too long to make after an edit")
        started = time.monotonic()
        copy = self.bench.copy_at(tree)
        if time.monotonic() - started > MAX_SECONDS_AFTER_EDIT:
            self.results.note_slow_copy()
        return copy

    def _has_same_code(self, one: str, other: str) -> bool:
        try:
            names = [item.name for item in trees.differences(self.project, one, other)]
        except KitError:  # the snapshot has been pruned
            return False
        concerns = self.check.concerns
        return not any(source.is_code(name) or concerns(self.project, name) for name in names)

    def _admit(self, place: Place) -> None:
        check = self.check
        door = self.bench.door
        if cause := check.why_not_allowed():
            raise KitError(cause)
        door.admit_tool(check.written["command"], check.written["folder"], self._way_on())
        door.admit_tool(check.command, check.folder, self._way_on())
        limit = self._limit()
        if door.event and limit and (self.results.seconds_needed(place) or 0) > limit:
            raise KitError(f"it takes too long to wait for. {self._way_on()}")

    def _limit(self) -> float | None:
        seconds = self.bench.seconds()
        if self.is_after_edit:
            return min(seconds or MAX_SECONDS_AFTER_EDIT, MAX_SECONDS_AFTER_EDIT)
        return seconds

    def _way_on(self) -> str:
        return f"To run it: {self.project.command('lint')}"

    def _run(self, suite: Suite, root: str, place: Place, tree: str) -> CheckRun:
        limit = self._limit()
        started = time.monotonic()
        status, printed = process.run(suite.command, suite.root, suite.env, limit)
        seconds = time.monotonic() - started
        if status is None:
            # Doubled, so that only a much longer limit is worth another try.
            self.results.keep(place, tree, 2 * seconds, None)
            raise KitError(f"it did not end within {seconds:.0f} s. {self._way_on()}")
        run = self._read(status, output.without_colours(printed), root)
        if place == "real" and not self.check.tool:
            self._require_unchanged(tree)
        self.results.keep(place, tree, seconds, run)
        return run

    def _read(self, status: int, printed: str, root: str) -> CheckRun:
        check = self.check
        problems = []
        if status or check.tool:
            problems = output.problems_in(printed, root, check.folder)
        if not status:
            return CheckRun(check.denies_warnings and bool(problems), problems, False, "")
        if problems:
            gave_up = check.tool and check.tool.gave_up and re.search(check.tool.gave_up, printed)
            return CheckRun(True, problems, bool(gave_up) or check.stops_at_first_failure(), "")
        if missing := re.search(_NOT_INSTALLED, printed):
            raise KitError(f"it is not installed ({missing[0].strip()[:120]})")
        if status < 0 or status > 128:
            raise KitError(f"it was killed (status {status})")
        summary = " ".join(printed.replace(root, ".").split())[: output.MAX_MESSAGE]
        return CheckRun(True, [], True, summary or f"exit status {status}")

    def _require_unchanged(self, tree: str) -> None:
        after = snapshots.take(self.project, self.bench.guarded).tree
        if changed := trees.changed(self.project, tree, after):
            raise KitError(
                f"{listed(changed, 3)} changed while it ran. A check may only read: if it writes, "
                f"have git ignore what it makes, or change it in {POLICY}"
            )

    def _cache(self, place: Place) -> str:
        return store.state_path(self.project, f"{self.results.name}-{place}.cache")

    def _absent_litter(self) -> list[str]:
        name = self.check.tool and self.check.tool.litter
        if not name:
            return []
        folders = _folders_up(self.project.root, self.check.folder)
        paths = [os.path.join(folder, name) for folder in folders]
        return [path for path in paths if not os.path.lexists(path)]


def real_suite(project: Project, check: Check, cache: str = "") -> Suite:
    """Return a check's command, ready to run in the real tree."""
    suite = scratch.project_suite(project, check.read_only_command(cache), check.folder)
    _complete_environment(suite, project.root)
    if check.name == "clippy" and not git.ignored(suite.root, ["target/"]):
        suite.env.setdefault("CARGO_TARGET_DIR", store.state_path(project, "clippy"))
    return suite


def why_not_installed(check: Check, suite: Suite) -> str:
    if not os.path.isdir(suite.root):
        return f"there is no folder {check.folder}, which a check in {POLICY} names"
    program = re.match(r"(?:\w+=\S* +)*([\w./-]*)", suite.command)
    if not check.tool or not program or not program[1]:  # the shell will say
        return ""
    name = program[1]
    if shutil.which(
        os.path.join(suite.root, name) if "/" in name else name, path=suite.env["PATH"]
    ):
        return ""
    return f'`{name}` is not installed. Install it, or take it out of "checks" in guard.json'


def _complete_environment(suite: Suite, root: str) -> None:
    """Add the programs of the folders above, where a workspace keeps them."""
    env = suite.env
    own = []
    for folder in _folders_up(root, suite.root):
        own += process.program_folders(folder)
    env["PATH"] = os.pathsep.join(dict.fromkeys([*own, *env["PATH"].split(os.pathsep)]))
    env.update(_VARIABLES)
    for name in _DROPPED_VARIABLES:
        env.pop(name, None)


def _folders_up(root: str, folder: str) -> list[str]:
    parents = folder_and_parents(os.path.normpath(os.path.join(root, folder)))
    return [parent for parent in parents if is_within(parent, root)]


def _installs_stamp(project: Project, check: Check) -> str:
    """Return a text that changes when a package is added to the project, or removed."""
    stamps = []
    for folder in _folders_up(project.root, check.folder):
        for pattern in _PACKAGE_FOLDERS:
            for path in glob.glob(f"{glob.escape(folder)}/{pattern}/"):
                names = sorted(name for name in os.listdir(path) if name[0] not in "._")
                stamps.append(" ".join(names))
        for lock in (".package-lock.json", ".modules.yaml", ".yarn-integrity"):
            if os.path.exists(path := os.path.join(folder, "node_modules", lock)):
                stamps.append(str(os.stat(path).st_mtime_ns))
    return f"{zlib.crc32(ascii(stamps).encode()):08x}"
