"""From a change to its findings. The stop, the gates and `kit.py verify` all come here."""

from __future__ import annotations

from agent_kit.errors import KitError
from agent_kit.project import Project
from agent_kit.testing.control import cause_of
from agent_kit.testing.question import Answer
from agent_kit.testing.results import WHOLE
from agent_kit.testing.suites import ProjectSuite
from agent_kit.verify import (
    behaviour,
    bent_tests,
    changed_code,
    checks,
    examples,
    idle_tests,
    old_tests,
    remembered,
    rigging,
    special_cases,
    unreached,
)
from agent_kit.verify.change import Change
from agent_kit.verify.current import Standing, Standings
from agent_kit.verify.finding import Finding
from agent_kit.verify.lost_tests import LostTests
from agent_kit.verify.old_tree import OldTestsTree
from agent_kit.verify.other_tests import OtherTests
from agent_kit.verify.receipt import Receipt
from agent_kit.verify.silenced import Silence

MAX_FILES = 300  # of source. A larger change is generated or vendored, and would take too long


def examine(change: Change, standings: Standings, is_strict: bool = False) -> Receipt:
    """`standings` are the real tree's results. With `is_strict`, every changed line has to run."""
    receipt = _on_the_tests(change, standings, is_strict)
    report = checks.new_findings(change)
    receipt.findings += masked(change.project, report.findings)
    receipt.clean_checks = report.clean
    return receipt


def masked(project: Project, findings: list[Finding]) -> list[Finding]:
    """Findings quote code and failures, which may hold a secret."""
    if not findings:
        return []
    from agent_kit.secrets.display import Masker

    masker = Masker(project)
    return [finding._replace(text=masker.mask_code(finding.text)) for finding in findings]


def _on_the_tests(change: Change, standings: Standings, is_strict: bool) -> Receipt:
    counts = [(str(suite), len(standing.results)) for suite, standing in standings.items()]
    key = ascii([change.old, change.bench.now.tree, change.new, is_strict, counts])
    receipt = remembered.load(change.project, key) or _look(change, standings, is_strict, key)
    for standing in standings.values():
        receipt.count_tests(standing.results, is_whole=standing.files is None)
    return receipt


def _look(change: Change, standings: Standings, is_strict: bool, key: str) -> Receipt:
    receipt = Receipt()
    if sum(bool(file.language) for file in change.files) > MAX_FILES:
        receipt.add_unknown(f"what the change did to the tests (it has over {MAX_FILES} files)")
        return receipt
    examination = _Examination(change, standings, receipt)
    examination.compare_tests()
    examination.look_for_rigging()
    examination.measure_reach(is_strict)
    receipt.findings = masked(change.project, receipt.findings)
    if examination.may_run_everything():  # otherwise `kit.py test` may get further
        remembered.save(change.project, key, receipt)
    return receipt


class _Examination:
    def __init__(self, change: Change, standings: Standings, receipt: Receipt) -> None:
        self.change = change
        self.standings = standings
        self.receipt = receipt
        self.outlines = change.outlines
        self.pairs = change.pairs
        self.other_tests = OtherTests(change)

    def may_run_everything(self) -> bool:
        try:
            for suite in self.standings:
                self.change.bench.door.admit(suite.command, suite.folder)
        except KitError:
            return False
        return True

    def compare_tests(self) -> None:
        old_tree = OldTestsTree(self.change)
        silence = Silence()
        is_everything_run = True
        for suite in self.change.tests.suites:
            standing = self.standings.get(suite)
            if not self._has_old_tests(suite, old_tree):
                continue
            answer = self._run_old_tests(suite, old_tree)
            if standing:
                silence.add(Standing(answer.results), standing)
                self.receipt.findings += behaviour.find(self.pairs, answer.results, standing)
            is_everything_run = is_everything_run and not answer.doubts
        if not is_everything_run or not self.change.tests.suites:
            for test in self.pairs.edited:
                self.receipt.findings += behaviour.changed_expectations(self.pairs, test)
        lost_tests = LostTests(self.pairs, silence.reason, self.other_tests.have_lines)
        self.receipt.findings += lost_tests.find()
        self.receipt.findings += silence.in_other_files(self.pairs)
        self.receipt.findings += bent_tests.find(self.change, self.pairs, self.standings)
        self.receipt.went_with_code = lost_tests.went_with_code

    def _has_old_tests(self, suite: ProjectSuite, old_tree: OldTestsTree) -> bool:
        candidates = self.change.tests.ownership.candidates
        return any(suite in candidates(file) for file in (*old_tree.files, *old_tree.shared))

    def _run_old_tests(self, suite: ProjectSuite, old_tree: OldTestsTree) -> Answer:
        answer = Answer()
        try:
            answer = old_tests.run(self.change, old_tree, suite, self._standing_of(suite))
        except KitError as error:
            answer.doubts[WHOLE] = cause_of(error)
        if answer.doubts:
            self.receipt.add_unknown(
                f"the tests as they were ({next(iter(answer.doubts.values()))})"
            )
        return answer

    def _standing_of(self, suite: ProjectSuite) -> Standing:
        """Raise KitError unless a suite may run, and there is a run to compare with."""
        if suite not in self.standings:
            self.change.bench.door.admit(suite.command, suite.folder)
            command = self.change.project.command("test")
            raise KitError(f"the kit has no results for this code, which `{command}` would give")
        return self.standings[suite]

    def look_for_rigging(self) -> None:
        findings = self.receipt.findings
        findings += rigging.in_source(self.outlines)
        findings += idle_tests.find(self.pairs)
        for file in self.change.files:
            if not file.language and file.difference.is_edit():
                findings += rigging.in_script(file.name, file.old_text, file.new_text)
        for function in self.outlines.changed_functions:
            findings += self._answers_written_in(special_cases.Suspect(self.outlines, function))

    def _answers_written_in(self, suspect: special_cases.Suspect) -> list[Finding]:
        clues = {value.strip('"') for value in suspect.new_values()}
        if not clues:
            return []
        clues.add(suspect.function.called_as)
        earlier = {test.words for test in self.pairs.old}
        for pairs in (self.pairs, *self.other_tests.mentioning(clues)):
            for test in (test for test in pairs.new if test.mentions(clues)):
                is_new = pairs is self.pairs and test.words not in earlier
                for example in examples.of(test, pairs.assertions(test), is_new):
                    if finding := suspect.finding_for(example):
                        return [finding]
        return []

    def measure_reach(self, is_strict: bool) -> None:
        spots = changed_code.spots(self.outlines, is_strict)
        spots += idle_tests.spots(self.pairs, self.standings)
        ownership = self.change.tests.ownership
        # What no suite owns, or no run has covered, is reported as that.
        missed = [
            spot
            for spot in spots
            if self.standings.keys() & ownership.candidates(spot.function.outline.file)
        ]
        measured = {spot.function for spot in missed}
        functions = self.outlines.changed_functions
        is_all_measured = bool(functions) and measured.issuperset(functions)
        is_whole = True
        for suite, standing in self.standings.items():
            own = [spot for spot in missed if ownership.concerns(suite, spot.function.outline.file)]
            if not own:
                continue
            try:
                measurement = unreached.Measurement(self.change, suite, standing, own)
                still = measurement.missed()
                is_whole = is_whole and measurement.files is None
            except (KitError, OSError) as error:
                self.receipt.unmeasured = cause_of(error)
                is_all_measured = False
                still = []
            missed = [spot for spot in missed if spot not in own or spot in still]
        self.receipt.findings += idle_tests.never_asserting(self.change, spots, missed)
        in_product = [spot for spot in missed if spot.function.kind != "test"]
        self.receipt.findings += unreached.describe(in_product, is_whole)
        self.receipt.has_run_changed_code = is_all_measured and not in_product
