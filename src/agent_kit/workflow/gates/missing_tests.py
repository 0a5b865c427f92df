"""Where a test that ran at the start may have gone missing. Old code is run only there."""

from __future__ import annotations

import re

from agent_kit.files import read_text
from agent_kit.journal import trees
from agent_kit.testing import test_files
from agent_kit.testing.question import Question
from agent_kit.testing.results import enclosing_ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.trees import Difference
    from agent_kit.workflow.evidence import Evidence, Results


def where_to_look(evidence: Evidence, results: Results) -> Question:
    project = evidence.project
    start = evidence.suites.start_tree
    differences = [
        difference
        for difference in trees.differences(project, start, evidence.tree)
        if not difference.is_generated()
    ]
    if not differences and results is evidence.results:
        return Question([])
    if any(test_files.is_config(difference.name) for difference in differences):
        return Question.whole()  # settings can deselect any test
    reported = {result.file for result in results.values()}
    files = [
        difference.name
        for difference in differences
        if _may_hold_tests(difference, reported) and _may_have_lost_tests(evidence, difference)
    ]
    if any(reported) or not results:  # otherwise the runner names no files
        test_files_at_start = test_files.tests_among(trees.files(project, start))
        changed = {difference.name for difference in differences}
        for file in test_files_at_start:
            if file not in reported and (file in changed or _may_have_tests(evidence, file)):
                files.append(file)
    return Question([], dict.fromkeys(files))


def written_name(test: str, text: str) -> str:
    """Return a test's name as its file's text has it, if it does."""
    name = re.split(r"::| > ", test.partition("[")[0])[-1]
    if " " not in name:
        name = name.partition("/")[0]  # Go's subtests follow
    # A title comes after those of its groups, so it is the longest ending that the file has.
    while " " in name and name not in text:
        name = name.partition(" ")[2]
    return name


def _may_have_tests(evidence: Evidence, file: str) -> bool:
    """Tell a test from a helper that is named like one, in the languages whose text shows it."""
    if test_files.language_of(file) not in ("go", "javascript"):
        return True
    return bool(test_files.visible_tests(file, read_text(evidence.project.path(file))))


def _may_hold_tests(difference: Difference, reported: set[str]) -> bool:
    name = difference.name
    return not difference.is_added() and (name in reported or test_files.is_test(name))


def _may_have_lost_tests(evidence: Evidence, difference: Difference) -> bool:
    if not difference.is_edit():
        return True
    file = difference.name
    old_text, new_text = difference.texts(evidence.project)
    ran = [test for test, result in evidence.results.items() if result.file == file]
    if test_files.keeps_tests_in_source(file):
        old_text = test_files.with_tests_of(file, "", old_text)
    elif not test_files.is_test(file):
        return False  # it is the product's, with examples that are run
    names = {test.partition("::")[2] for test in test_files.visible_tests(file, old_text)} - {""}
    if names:
        return not names.issubset(test.partition("::")[2] for test in enclosing_ids(ran))
    new_lines = set(new_text.splitlines())
    has_only_grown = all(line in new_lines for line in old_text.splitlines() if line.strip())
    return not has_only_grown or not any(written_name(test, new_text) in old_text for test in ran)
