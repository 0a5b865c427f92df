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

UNTIMED_SECONDS = 1.0  # what a test file is taken to cost until it has run
MAX_MENTIONED = 20  # changed files that the tests are searched for
MAX_WORDS = 12  # of the edited definitions' names, likewise
CLOSEST = 3  # tests that go ahead for using those words
_TEST = re.compile(
    r"(?:^|/)(?:test[^/]*\.py|[^/]*_test\.(?:py|go)|(?:[^/]*[._-](?:test|spec)|test(?:-[^/]*)?)\.[mc]?[jt]sx?)$"
    r"|(?:^|/)(?:test|__tests__)/.*\.[mc]?[jt]sx?$"
)
_CONFIG = re.compile(
    r"(?:^|/)(?:conftest\.py|pyproject\.toml|setup\.(?:py|cfg)|(?:tox|pytest)\.ini|requirements[^/]*\.txt"
    r"|[^/]*\.lock|package(?:-lock)?\.json|tsconfig[^/]*\.json|[^/]*\.config\.[mc]?[jt]s|\.env[^/]*)$"
)
# In a line of a diff, or in the heading that git gives a hunk.
_DEFINITION = r"(?:@@.*?@@ |.)(\s*)(?:(?:export|default|async) )*(def|class|function) (\w+)"


def is_test(file: str) -> bool:
    return bool(_TEST.search(file))


def is_config(file: str) -> bool:
    return bool(_CONFIG.search(file))


def ranked(project: Project, changed: list[str], failing: list[str]) -> list[list[str]]:
    """Groups of test files, the most telling first."""
    files = [file for file in source.files(project.root) if not file.startswith(".claude/")]
    tests = [file for file in files if ("test" in file or "spec" in file) and is_test(file)]
    known = set(tests)
    graph = imports.importers(project, files)

    def reach(sources: list[str]) -> list[str]:
        found = [
            file for each in sources for name in imports.names(each) for file in graph.get(name, ())
        ]
        # pytest loads a conftest.py for every test below it; other settings reach as far.
        for folder in set(map(posixpath.dirname, filter(is_config, sources))):
            found += [test for test in tests if test.startswith(folder + "/") or not folder]
        return found

    rings, seen, ring = [], set(changed), changed
    while ring := [file for file in dict.fromkeys(reach(ring)) if file not in seen]:
        rings.append(ring)
        seen.update(ring)

    step = Plan(project).open_step()
    stems = {_stem(file) for file in changed}
    texts = {test: (read_bytes(f"{project.root}/{test}") or b"").lower() for test in tests}
    reached = {test: text for test, text in texts.items() if test in seen}
    groups = [
        changed,
        step.test_files() if step else [],
        failing,
        [test for test in tests if _stem(test) in stems],
        _closest(reached, _edited_words(project, changed)),
        *rings[:1],
        _mentioning(texts, changed),
        *rings[1:],
    ]
    result = []
    for group in groups:
        result.append([file for file in dict.fromkeys(group) if file in known])
        known.difference_update(group)
    return result


def within(groups: list[list[str]], seconds: dict[str, float], budget: float) -> list[str]:
    """The files that fit the budget. Within a group, quick ones go first."""
    chosen: list[str] = []
    for group in groups:
        for file in sorted(group, key=lambda file: seconds.get(file, UNTIMED_SECONDS)):
            cost = seconds.get(file, UNTIMED_SECONDS)
            if cost <= budget or not chosen:
                chosen.append(file)
                budget -= cost
    return chosen


def _stem(file: str) -> str:
    *folders, name = file.split("/")
    stem = re.sub(r"^test[_-]|[_-](?:test|spec)$", "", name.partition(".")[0])
    return (folders[-1] if folders and stem in ("__init__", "index") else stem).strip("_")


def _mentioning(texts: dict[str, bytes], changed: list[str]) -> list[str]:
    """Tests that name the file: they may run it as a script, or load it as data."""
    names = [os.fsencode(posixpath.basename(file)).lower() for file in changed[:MAX_MENTIONED]]
    names += [b'"%b"' % name.partition(b".")[0] for name in names]
    return [test for test, text in texts.items() if any(name in text for name in names)]


def _edited_words(project: Project, changed: list[str]) -> list[bytes]:
    """The words in the names of the functions and classes that differ from the last commit."""
    options = ("-U100", "--no-color", "--no-ext-diff", "--no-textconv")
    diff = git.ask(project.root, "diff", *options, "HEAD", "--", *changed[:MAX_MENTIONED]) or ""
    names: list[str] = []
    inside: dict[str, str] = {}
    for line in diff.splitlines():
        if line.startswith(("--- ", "+++ ")):
            inside = {}
        elif found := re.match(_DEFINITION, line):
            if not found[1]:  # at the top level
                inside = {}
            inside[found[2]] = found[3]
        if line.startswith(("+", "-")):
            names += inside.values()
    words = re.findall(r"[A-Za-z][a-z]{2,}", " ".join(names))
    return list(dict.fromkeys(word.lower().encode() for word in words))[:MAX_WORDS]


def _closest(texts: dict[str, bytes], words: list[bytes]) -> list[str]:
    """The tests that use the words most, where a word counts for less the more tests use it.

    Imports cannot tell tests apart when they all go through one package's front door.
    """
    scores: dict[str, float] = {}
    for word in words:
        uses = {test: count for test, text in texts.items() if (count := text.count(word))}
        for test, count in uses.items():
            weight = math.log((len(texts) + 1) / len(uses))
            scores[test] = scores.get(test, 0) + weight * math.log(1 + count)
    return sorted(scores, key=lambda test: -scores[test])[:CLOSEST]
