"""Choose the tests most likely to notice a change, within a time budget."""

from __future__ import annotations

import math
import os
import posixpath
import re

from agent_kit import git, source
from agent_kit.files import read_bytes
from agent_kit.plan import Plan
from agent_kit.project import Project
from agent_kit.testing import imports
from agent_kit.testing.test_files import is_config, tests_among

UNTIMED_SECONDS = 1.0  # what a test file is taken to cost until it has run
MAX_MENTIONED = 20  # changed files that the tests are searched for
MAX_WORDS = 12  # of the edited definitions' names, likewise
MAX_CLOSEST = 3  # tests that go ahead for using those words
# In a line of a diff, or in the heading that git gives a hunk.
_DEFINITION = (
    r"(?:@@.*?@@ |.)(?P<indent>\s*)(?:(?:export|default|async) )*"
    r"(?P<keyword>def|class|function) (?P<name>\w+)"
)


def rank_tests(project: Project, changed: list[str], failing: list[str]) -> list[list[str]]:
    """Return groups of test files, the most telling first. No file is in two groups."""
    files = [file for file in source.files(project.root) if not file.startswith(".claude/")]
    tests = tests_among(files)
    texts = {test: (read_bytes(f"{project.root}/{test}") or b"").lower() for test in tests}
    changed_stems = {_stem(file) for file in changed}

    dependents = _dependents_by_distance(changed, imports.importers(project, files), tests)
    affected = set(changed).union(*dependents)
    affected_texts = {test: text for test, text in texts.items() if test in affected}

    candidates = [
        changed,
        _tests_of_open_step(project),
        failing,
        [test for test in tests if _stem(test) in changed_stems],
        _tests_using_words(affected_texts, _edited_words(project, changed)),
        *dependents[:1],
        _tests_mentioning(texts, changed),
        *dependents[1:],
    ]
    unranked = set(tests)
    groups = []
    for group in candidates:
        groups.append([file for file in dict.fromkeys(group) if file in unranked])
        unranked.difference_update(group)
    return groups


def fit_budget(groups: list[list[str]], seconds: dict[str, float], budget: float) -> list[str]:
    """Return the files that fit the budget, and at least one. In a group, quick ones go first."""

    def cost(file: str) -> float:
        return seconds.get(file, UNTIMED_SECONDS)

    chosen: list[str] = []
    for group in groups:
        for file in sorted(group, key=cost):
            if cost(file) <= budget or not chosen:
                chosen.append(file)
                budget -= cost(file)
    return chosen


def _tests_of_open_step(project: Project) -> list[str]:
    if step := Plan(project).open_step():
        return step.test_files()
    return []


def _dependents_by_distance(
    changed: list[str], importers: dict[str, list[str]], tests: list[str]
) -> list[list[str]]:
    """Return the files that depend on the changed ones, then those that depend on them, and on."""
    levels: list[list[str]] = []
    seen = set(changed)
    level = changed
    while True:
        dependents = dict.fromkeys(_direct_dependents(level, importers, tests))
        level = [file for file in dependents if file not in seen]
        if not level:
            return levels
        levels.append(level)
        seen.update(level)


def _direct_dependents(
    files: list[str], importers: dict[str, list[str]], tests: list[str]
) -> list[str]:
    dependents: list[str] = []
    for file in files:
        for name in imports.import_names(file):
            dependents += importers.get(name, ())
    # A file of settings or shared fixtures is loaded for every test below its folder.
    config_folders = {posixpath.dirname(file) for file in files if is_config(file)}
    for folder in config_folders:
        dependents += [test for test in tests if not folder or test.startswith(f"{folder}/")]
    return dependents


def _stem(file: str) -> str:
    """Return the name that a module shares with its test file."""
    *folders, name = file.split("/")
    stem = re.sub(r"^test[_-]|[_-](?:test|spec)$", "", name.partition(".")[0])
    if folders and stem in ("__init__", "index"):
        stem = folders[-1]
    return stem.strip("_")


def _tests_mentioning(texts: dict[str, bytes], changed: list[str]) -> list[str]:
    """Return the tests that name a changed file: they may run it as a script, or load it."""
    names = [os.fsencode(posixpath.basename(file)).lower() for file in changed[:MAX_MENTIONED]]
    quoted_stems = [b'"%b"' % name.partition(b".")[0] for name in names]
    mentions = names + quoted_stems
    return [test for test, text in texts.items() if any(mention in text for mention in mentions)]


def _edited_words(project: Project, changed: list[str]) -> list[bytes]:
    """Return the words in the names of the functions and classes that differ from HEAD."""
    options = ("-U100", "--no-color", "--no-ext-diff", "--no-textconv")
    diff = git.ask(project.root, "diff", *options, "HEAD", "--", *changed[:MAX_MENTIONED]) or ""
    edited_names: list[str] = []
    enclosing_names: dict[str, str] = {}  # of the class and function that a line is in
    for line in diff.splitlines():
        if line.startswith(("--- ", "+++ ")):
            enclosing_names = {}
        elif definition := re.match(_DEFINITION, line):
            if not definition["indent"]:
                enclosing_names = {}
            enclosing_names[definition["keyword"]] = definition["name"]
        if line.startswith(("+", "-")):
            edited_names += enclosing_names.values()
    words = re.findall(r"[A-Za-z][a-z]{2,}", " ".join(edited_names))
    unique_words = dict.fromkeys(word.lower().encode() for word in words)
    return list(unique_words)[:MAX_WORDS]


def _tests_using_words(texts: dict[str, bytes], words: list[bytes]) -> list[str]:
    """Return the tests that use the words most. A word counts for less the more tests use it.

    Imports cannot tell tests apart when they all import one package's top level.
    """
    scores: dict[str, float] = {}
    for word in words:
        counts = {test: count for test, text in texts.items() if (count := text.count(word))}
        for test, count in counts.items():
            weight = math.log((len(texts) + 1) / len(counts))
            scores[test] = scores.get(test, 0) + weight * math.log(1 + count)
    return sorted(scores, key=lambda test: -scores[test])[:MAX_CLOSEST]
