"""Where a test that ran at the start may have gone missing. Old code is run only there."""

from __future__ import annotations

import re

from agent_kit.files import read_text
from agent_kit.journal import trees
from agent_kit.testing import test_files
from agent_kit.testing.question import Question

TYPE_CHECKING = False
if TYPE_CHECKING:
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
    if results and not any(reported):  # the runner names no files
        return Question([])
    # What has gone from an edited file is for the receipt to say.
    changed = {difference.name for difference in differences}
    unreported = set(test_files.tests_among(trees.files(project, start))) - reported - changed
    files = [file for file in sorted(unreported) if _may_have_tests(evidence, file)]
    return Question([], files)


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
