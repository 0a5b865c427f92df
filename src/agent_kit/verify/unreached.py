"""Find the changed code that no test runs, by running the related tests on a copy with probes."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator

from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.testing import stale_builds
from agent_kit.testing.bench import CopyRuns
from agent_kit.testing.question import Question
from agent_kit.testing.results import ids_with_status, renamed_cases
from agent_kit.testing.suites import ProjectSuite
from agent_kit.verify import current, probes
from agent_kit.verify.change import Change
from agent_kit.verify.changed_code import Spot
from agent_kit.verify.code.outline import Definition, Outline
from agent_kit.verify.current import Standing
from agent_kit.verify.finding import Finding
from agent_kit.wording import listed

TWO_STAGES_SECONDS = 2  # in a suite that takes longer, the likeliest files are tried first
LIKELIEST_FILES = 2
_FAKE_DISKS = r"\b(?:pyfakefs|mock-fs|memfs|FakeFS)\b"
_BROWSERS = r"playwright|cypress|karma|puppeteer|webdriver|@vitest/browser|selenium"


class Measurement:
    """One suite's runs. What ran has run; the rest counts only if the copy can be believed."""

    def __init__(self, change: Change, suite: ProjectSuite, standing: Standing, spots: list[Spot]):
        self.change = change
        self.standing = standing
        self.runs = CopyRuns(change.bench, suite, standing.results)
        self.spots = spots
        self.files = current.affordable_files(change, suite, standing)  # None for all
        self.outlines = list(dict.fromkeys(spot.function.outline for spot in spots))
        self._passed: set[str] = set()  # on the probes, so far

    def missed(self) -> list[Spot]:
        """Return the spots that no test ran. Raise KitError if that cannot be told."""
        with tempfile.TemporaryDirectory() as folder:
            self._folder = folder.replace(os.sep, "/")
            missed = self.spots
            for question in self._stages():
                doubt = self._run(question)
                missed = [spot for spot in missed if not os.path.exists(self._path(spot))]
                if not missed:
                    return []
                if doubt:
                    raise KitError(doubt)
            for outline in dict.fromkeys(spot.function.outline for spot in missed):
                self._require_own_code(outline)
        return missed

    def _stages(self) -> Iterator[Question]:
        """Yield what to run in turn. Tests that were written for a change mostly reach it all."""
        written = self.change.pairs.written
        if own := sorted({test for each in written for test in self.standing.results_of(each)}):
            yield Question(own)
        for question in self._related_tests():
            if not self._passed or not self._passed.issuperset(self._expected(question)):
                yield question

    def _related_tests(self) -> list[Question]:
        if self.files == []:
            raise KitError("the suite is too slow to run twice, and no part of it is related")
        is_quick = current.seconds_of(self.change, self.runs.suite) < TWO_STAGES_SECONDS
        if self.files is None and (is_quick or "" in self.standing.by_file):
            return [Question.whole()]
        files = self.files
        if files is None:
            groups = current.ranked_files(self.change, self.standing)
            ranked = [file for group in groups for file in group]
            files = list(dict.fromkeys([*ranked, *self.standing.by_file]))
        stages = (files[:LIKELIEST_FILES], files[LIKELIEST_FILES:])
        return [Question([], stage) for stage in stages if stage]

    def _run(self, question: Question) -> str:
        """Run some tests on the probes. Return any reason to doubt a probe's silence."""
        bench = self.change.bench
        copy = bench.copy_at(bench.now.tree)
        for outline in self.outlines:
            copy.write(outline.file, self._probed(outline))
        results = self.runs.results_of(self.runs.attempt(copy, question), copy)
        self._passed |= ids_with_status(results, "passed")
        self._passed |= renamed_cases(self.standing.results, results)
        if different := sorted(self._expected(question) - self._passed):
            return f"{listed(different, 1)} did not pass in a scratch copy with probes"
        return ""

    def _expected(self, question: Question) -> set[str]:
        passing = ids_with_status(self.standing.results, "passed")
        return passing.intersection(question.tests_among(self.standing.results))

    def _probed(self, outline: Outline) -> str:
        own = [spot for spot in self.spots if spot.function.outline is outline]
        paths = {spot.place: self._path(spot) for spot in own if not spot.is_arrow}
        arrows = {spot.place: self._path(spot) for spot in own if spot.is_arrow}
        if place := probes.place_in_file(outline):
            paths[place] = self._path(outline)
        return probes.with_probes(outline, paths, arrows)

    def _path(self, what: Spot | Outline) -> str:
        if isinstance(what, Outline):
            return f"{self._folder}/file{self.outlines.index(what)}"
        return f"{self._folder}/spot{self.spots.index(what)}"

    def _require_own_code(self, outline: Outline) -> None:
        """Raise if the tests may run a file by a way that no probe can see."""
        project = self.change.project
        if any(
            re.search(_FAKE_DISKS, read_text(project.path(name))) for name in self.standing.by_file
        ):
            raise KitError("its tests replace the file system")
        if outline.language != "javascript":
            return
        package = read_text(project.path(f"{self.runs.suite.folder}/package.json"))
        is_loaded = os.path.exists(self._path(outline))
        if not is_loaded and re.search(_BROWSERS, package):
            raise KitError("it may run in a browser")
        if not is_loaded and stale_builds.outputs_beside(project, outline.file):
            raise KitError("its tests may load a build of it")


def describe(missed: list[Spot], is_whole: bool) -> list[Finding]:
    """Return a finding for each file, which names its functions."""
    by_file: dict[Outline, dict[Definition, list[Spot]]] = {}
    for spot in missed:
        by_file.setdefault(spot.function.outline, {}).setdefault(spot.function, []).append(spot)
    tests = "No test" if is_whole else "No related test"
    findings = []
    for outline, by_function in by_file.items():
        parts = [_describe_function(function, own) for function, own in by_function.items()]
        line = outline.line_of(next(iter(by_function.values()))[0].place)
        text = f"{tests} ran this changed code in {outline.file}: {listed(parts, 6)}"
        findings.append(Finding("unreached", text, outline.file, line))
    return findings


def _describe_function(function: Definition, missed: list[Spot]) -> str:
    lines = sorted({function.outline.line_of(spot.place) for spot in missed})
    if len(lines) == 1:
        return f"{function.full_name} (line {lines[0]})"
    return f"{function.full_name} (lines {listed(list(map(str, lines)), 4)})"
