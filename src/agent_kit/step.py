"""A step of the plan, and which tests are its own."""

from __future__ import annotations

import re


class Step:
    def __init__(self, id: str, line: int, title: str) -> None:
        self.id = id
        self.line = line  # in PLAN.md
        self.title = title
        self.ticked = False
        self.cut = False
        self.priority = ""  # must, should or could
        self.owner = ""
        self.minutes = 0
        self.tests: list[str] = []  # each is a folder, a file, or file::name
        self.paths: list[str] = []
        self.after: list[str] = []  # ids
        self.proof = ""  # "tests", "refactoring" or "document", once the plan is read
        self.is_built_earlier = False  # the plan says that its work is committed already
        self.has_only_prose = False  # none of its paths is code
        self.measure = ""  # a figure's name, its threshold and its command, as written
        self.stand_ins: list[str] = []  # what is faked for it
        self.details: list[str] = []  # its lines as written

    @classmethod
    def of_tests(cls, tests: list[str]) -> Step:
        """Return a step that is not in the plan, to find some tests by."""
        step = cls("", 0, "")
        step.tests = tests
        return step

    def __str__(self) -> str:
        return f"{self.id}. {self.title}"

    def test_files(self) -> list[str]:
        return list(dict.fromkeys(test.partition("::")[0] for test in self.tests))

    def has_file(self, file: str) -> bool:
        return any(_is_at(file, place) for place in self.test_files())

    def has_test(self, test_id: str, file: str) -> bool:
        """Tell whether a result, by its id and file, is one of this step's tests."""
        return any(is_planned_as(planned, test_id, file) for planned in self.tests)


class TestIndex:
    """Test ids by every place that holds them, so that a step need not look through them all."""

    def __init__(self, file_by_test: dict[str, str]) -> None:
        self.file_by_test = file_by_test
        self.tests_by_place: dict[str, list[str]] = {}
        for test, file in file_by_test.items():
            self.tests_by_place.setdefault(file, []).append(test)
        for place, tests in list(self.tests_by_place.items()):
            while place := place.rpartition("/")[0]:
                self.tests_by_place.setdefault(place, []).extend(tests)

    def tests_of(self, step: Step) -> list[str]:
        places = ["", *(place.rstrip("/") for place in step.test_files())]  # "": no file is known
        candidates = [test for place in places for test in self.tests_by_place.get(place, ())]
        candidates += [test for test in step.tests if test in self.file_by_test]
        return [
            test
            for test in dict.fromkeys(candidates)
            if step.has_test(test, self.file_by_test[test])
        ]


def files_of(steps: list[Step], files: list[str]) -> list[str]:
    """Return those of the files that hold tests of these steps."""
    return [file for file in files if any(step.has_file(file) for step in steps)]


def is_planned_as(planned: str, test_id: str, file: str) -> bool:
    """Tell whether a result is the test, or among the tests, that an entry in the plan names."""
    if planned in (test_id, file):
        return True
    place, _, name = planned.partition("::")
    if not file:  # some runners name only a class
        stem = place.rpartition("/")[2].partition(".")[0]
        return stem in re.split(r"\W", test_id) and name in test_id
    if not _is_at(file, place):
        return False
    if not name:
        return True
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", test_id.removeprefix(file)))


def _is_at(file: str, place: str) -> bool:
    return f"{file}/".startswith(place.rstrip("/") + "/")
