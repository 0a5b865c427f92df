"""A new test runner is one class and one line of the registry."""

import ast
import re

import pytest

from agent_kit.clients import Call
from agent_kit.testing import agent_runs, locked_tests, process, related, suite, test_files
from agent_kit.testing.results import NOT_RUN, Result
from agent_kit.testing.runners import registry
from agent_kit.testing.runners.protocol import Runner, quote_all
from support import ROOT
from support.ranking import project_in


class Quiz(Runner):
    command_pattern = r"\bquiz"
    agent_commands = ("quiz",)
    selection = "test_files"
    no_tests_status = 9
    not_installed_errors = ("quiz has no licence",)
    test_files = (r"\.quiz",)
    support_files = ("/answers/.*",)
    file_endings = (".quiz",)

    def arguments(self, configured, files):
        return [*configured, "--list", *quote_all(files or [])]

    def read_results(self, output):
        lines = re.findall(r"(passed|failed) (\S+) (\S+)", output)
        return {f"{file}::{name}": Result(status, file) for status, file, name in lines}

    @staticmethod
    def visible_tests(file, text):
        return [f"{file}::{name}" for name in text.split()]


@pytest.fixture
def with_quiz(monkeypatch):
    monkeypatch.setattr(registry, "RUNNERS", (Quiz, *registry.RUNNERS))
    test_files._file_patterns.cache_clear()
    yield
    test_files._file_patterns.cache_clear()


@pytest.fixture
def run_quiz(with_quiz, monkeypatch, tmp_path):
    """Run a suite whose process ends as told. Return the command that it was given, and the run."""

    def run_quiz(status, output, files=None):
        commands = []

        def pretend(command, *_):
            commands.append(command)
            return status, output

        monkeypatch.setattr(process, "run", pretend)
        run = suite.Suite("A=1 quiz --hard", str(tmp_path)).run(files, 10)
        return commands[0], run

    return run_quiz


def test_it_is_unknown_until_it_is_registered(tmp_path):
    assert suite.Suite("quiz", str(tmp_path)).invocation.runner_type is registry.RUNNERS[-1]
    assert not test_files.is_test("sums.quiz")
    assert not agent_runs.only_run_tests([Call("1", "quiz")], "")


def test_it_is_chosen_and_its_results_are_read(run_quiz):
    command, run = run_quiz(1, "passed sums.quiz add\nfailed sums.quiz tax", ["sums.quiz"])
    assert command == "A=1 quiz --hard --list sums.quiz"
    statuses = {test_id: result.status for test_id, result in run.results.items()}
    assert statuses == {"sums.quiz::add": "passed", "sums.quiz::tax": "failed"}


def test_its_ways_of_running_nothing_are_understood(run_quiz):
    _, run = run_quiz(9, "")
    assert run.unchecked == suite.NO_TESTS
    _, run = run_quiz(1, "quiz has no licence")
    assert "could not start" in run.unchecked


def test_its_files_are_taken_for_tests(with_quiz, scratch):
    assert test_files.is_test("shop/sums.quiz")
    assert test_files.belongs_to_tests("answers/sums.txt")
    folder = scratch("shop").write({"sums.py": "", "sums.quiz": "add"})
    assert ["sums.quiz"] in related.rank_tests(project_in(folder), ["sums.py"], [])
    results = locked_tests.enforce(str(folder), {}, ["sums.quiz"], {})
    assert results["sums.quiz::add"].detail == NOT_RUN


def test_the_agents_own_run_is_recognised(with_quiz):
    assert agent_runs.only_run_tests([Call("1", "npx quiz | tail")], "")


def test_no_module_outside_runners_imports_a_runner():
    package = ROOT / "src/agent_kit"
    runner_modules = {runner.__module__ for runner in registry.RUNNERS}
    for path in set(package.rglob("*.py")) - set(package.glob("testing/runners/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                imported = {node.module, *(f"{node.module}.{name.name}" for name in node.names)}
                assert not imported & runner_modules, path
