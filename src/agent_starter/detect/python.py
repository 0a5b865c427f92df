"""Find Python's suites: their folders, their environment and their runner."""

import posixpath
import re
from fnmatch import fnmatchcase

from agent_starter.detect import shell, uv
from agent_starter.detect import tree as paths
from agent_starter.detect.ci import Run
from agent_starter.detect.survey import Survey
from agent_starter.detect.table import Suite
from agent_starter.detect.tree import ROOT, Tree

_MANIFESTS = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "pytest.ini", "tox.ini")
_PYTEST_SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_TEST_FILE = r"(?:test[^/\n]*|[^/\n]*_tests?|tests?/[^/\n]*)\.py"
_PYTEST = r"pytest|py\.test"
_DJANGO = r"(?:manage\.py|django-admin(?:\.py)?|-m django) test"
_DJANGO_TEST_SETTINGS = r"(?:settings[/_]test(?:s|ing)?|test_settings)\.py"
_OWN_RUNNER = r"run_?tests\.py"
_UNITTEST = r"-m unittest"
_NEEDS_SERVICES = re.compile(r"e2e|end.to.end|integration|playwright|selenium|bench|example|docs")
# A command from the table: what starts Python, and then the runner.
_USUAL_COMMAND = re.compile(
    r"(?:(?P<manager>\w+ run)(?: python)?|(?P<python>\S*python3?))"
    r" (?P<runner>(?:-m )?pytest|-m unittest.*|manage\.py test)"
)
_BARE_PYTHON = "python3"


def find(survey: Survey) -> list[Suite]:
    tests = survey.tree.files_matching(_TEST_FILE)
    if not tests and not survey.tree.folders_with(*_MANIFESTS):
        return []
    suites = []
    for folder, own_tests in _tests_by_project(survey, tests).items():
        has_tests = any(_is_test(survey.tree, path) for path in own_tests)
        if has_tests or _awaits_tests(survey, folder, tests):
            others = [path for path in tests if paths.is_within(path, folder)]
            suites.append(_suite(survey, folder, own_tests, len(others) > len(own_tests)))
    return suites


def _tests_by_project(survey: Survey, tests: list[str]) -> dict[str, list[str]]:
    projects = [ROOT]
    foreign = []
    for folder in survey.tree.folders_with(*_MANIFESTS, "manage.py"):
        if folder == ROOT:
            continue
        if not paths.is_own_code(folder):
            foreign.append(folder)
        elif paths.is_project(folder) and not _is_run_from_above(survey, folder, projects):
            projects.append(folder)
    owned = paths.group_by_owner(tests, projects + foreign)
    return {
        folder: [path for path in owned[folder] if paths.is_own_code(paths.folder_of(path))]
        for folder in projects
    }


def _is_test(tree: Tree, path: str) -> bool:
    folder, name = posixpath.split(path)
    if "test" in name and re.search(r"(?:^|/)tests?(?:/|$)", folder):
        return True
    # Elsewhere the name may be a script's, and beside other tests the file may be their helper.
    return bool(re.search(r"def test|TestCase", tree.read(ROOT, path)))


def _awaits_tests(survey: Survey, folder: str, tests: list[str]) -> bool:
    """Tell whether a project has no test yet, and has chosen pytest."""
    if any(paths.is_within(path, folder) for path in tests):
        return False
    return "pytest" in survey.tree.read(folder, *_MANIFESTS)


def _is_run_from_above(survey: Survey, folder: str, projects: list[str]) -> bool:
    """Tell whether the project above this folder runs its tests too."""
    if survey.ci.runs(folder, f"{_PYTEST}|{_DJANGO}|{_UNITTEST}"):
        return False
    parent = paths.nearest_above(folder, projects) or ROOT
    inner = paths.relative(folder, parent)
    runs = survey.ci.runs(parent, _PYTEST)
    test_paths = _configured_paths(survey.tree, parent) or _common_paths(survey.tree, parent, runs)
    if test_paths:
        return any(_overlaps(inner, pattern) for pattern in test_paths)
    if _configures_pytest(survey.tree, folder):
        return False
    return bool(runs) or _configures_pytest(survey.tree, parent)


def _overlaps(folder: str, pattern: str) -> bool:
    parts = zip(folder.split("/"), posixpath.normpath(pattern).split("/"), strict=False)
    return pattern == "." or all(fnmatchcase(name, glob) for name, glob in parts)


def _configures_pytest(tree: Tree, folder: str) -> bool:
    settings = tree.read(folder, *_PYTEST_SETTINGS)
    return bool(re.search(r"(?m)^\[(?:tool[.:])?pytest", settings))


def _configured_paths(tree: Tree, folder: str) -> list[str]:
    settings = tree.read(folder, *_PYTEST_SETTINGS)
    match = re.search(r"(?m)^testpaths\s*=\s*(\[[^\]]*|.*(?:\n[ \t]+.*)*)", settings)
    return re.findall(r"[\w./*-]+", match[1]) if match else []


def _suite(survey: Survey, folder: str, tests: list[str], has_other_tests: bool) -> Suite:
    usual = survey.table.usual_suite(folder, "python")
    usual = usual or Suite(folder, f"{_BARE_PYTHON} -m pytest", "Python")
    parts = _USUAL_COMMAND.fullmatch(usual.command)
    if not parts:  # from a team's own table
        return usual
    launcher = parts["manager"] or parts["python"]
    if launcher == _BARE_PYTHON:
        launcher = _shared_launcher(survey, folder)

    runner, run = _choose_runner(survey, folder, parts["runner"].replace("-m pytest", "pytest"))
    is_manager = launcher.endswith(" run")
    arguments = []
    if runner == "pytest":
        if launcher == "uv run":
            launcher += uv.pytest_options(survey.tree, folder)
        # `python -m` puts the folder on the import path, which the tests may count on.
        if not is_manager or (run and "-m pytest" in run.command.text):
            runner = "-m pytest"
        arguments = _pytest_arguments(survey, folder, tests, has_other_tests)
    if is_manager and runner != "pytest":
        launcher += " python"
    words = [*_needed_variables(run), launcher, runner, *arguments]
    return Suite(folder, " ".join(words), usual.stack)


def _shared_launcher(survey: Survey, folder: str) -> str:
    """Return what starts Python in the environment of a folder above, if one has any."""
    for parent in paths.parents(folder):
        usual = survey.table.usual_suite(parent, "python")
        parts = _USUAL_COMMAND.fullmatch(usual.command) if usual else None
        if parts and parts["manager"]:
            return parts["manager"]
        if parts and "/" in parts["python"]:
            return paths.relative(paths.join(parent, parts["python"]), folder)
    return _BARE_PYTHON


def _choose_runner(survey: Survey, folder: str, usual: str) -> tuple[str, Run | None]:
    """Return what follows `python`, or "pytest", and the call in CI that shows it."""
    if runs := _unit_runs(survey.ci.runs(folder, _PYTEST)):
        return "pytest", runs[0]
    for run in _unit_runs(survey.ci.runs(folder, _DJANGO)):
        program = _script_in(survey.tree, run, r"manage\.py") or "-m django"
        labels = [] if program != "-m django" else _paths_in(survey.tree, folder, run)
        settings = shell.pick_options(run.arguments, "--settings", "--pythonpath")
        return " ".join([program, "test", *labels, *settings]), run
    for run in survey.ci.runs(folder, _OWN_RUNNER):
        if script := _script_in(survey.tree, run, _OWN_RUNNER):
            return script, run
    if not _configures_pytest(survey.tree, folder):
        for run in _unit_runs(survey.ci.runs(folder, _UNITTEST)):
            arguments = [word for word in run.arguments if word not in ("-v", "--verbose")]
            if all(shell.is_plain(word) for word in arguments):
                return " ".join(["-m unittest", *map(shell.quote, arguments)]), run
    if usual == "manage.py test":
        return usual + _django_test_settings(survey.tree, folder), None
    return usual, None


def _django_test_settings(tree: Tree, folder: str) -> str:
    """Return the option that names the project's settings for tests, if it has just one such."""
    modules = []
    for path in tree.files_matching(_DJANGO_TEST_SETTINGS):
        module = paths.relative(path, folder).removesuffix(".py").replace("/", ".")
        is_importable = all(name.isidentifier() for name in module.split("."))
        if is_importable and re.search(r"import \*|INSTALLED_APPS =", tree.read(ROOT, path)):
            modules.append(module)
    return f" --settings={modules[0]}" if len(modules) == 1 else ""


def _unit_runs(runs: list[Run]) -> list[Run]:
    """Leave out the calls that pick slow tests, or ones that need a browser or a server."""
    unit_runs = []
    for run in runs:
        chosen = re.sub(r"\bnot \S+|--(?:ignore|exclude)\S*?[= ]\S+", "", " ".join(run.arguments))
        if not _NEEDS_SERVICES.search(chosen):
            unit_runs.append(run)
    return unit_runs


def _script_in(tree: Tree, run: Run, name: str) -> str:
    for word in run.command.words:
        is_script = re.search(rf"(?:^|/){name}$", word) and shell.is_plain(word)
        if is_script and tree.exists(run.command.folder, word):
            return shell.quote(posixpath.normpath(word))
    return ""


def _needed_variables(run: Run | None) -> list[str]:
    variables = run.command.variables if run else {}
    assignments = []
    for name in ("DJANGO_SETTINGS_MODULE", "PYTHONPATH"):
        if shell.is_plain(variables.get(name, "")):
            assignments.append(f"{name}={shell.quote(variables[name])}")
    return assignments


def _pytest_arguments(
    survey: Survey, folder: str, tests: list[str], has_other_tests: bool
) -> list[str]:
    runs = _unit_runs(survey.ci.runs(folder, _PYTEST))
    options = []
    if runs:
        options = shell.pick_options(runs[0].arguments, "--ds", "--ignore", "-c", "-m")
        options = [option for option in options if not re.match(r'-m (?!"not )', option)]
    if _configured_paths(survey.tree, folder):
        return options
    test_paths = _common_paths(survey.tree, folder, runs)
    if not test_paths and has_other_tests:
        # With no path, pytest would collect the examples and inner projects too.
        tops = {paths.relative(path, folder).partition("/")[0] for path in tests}
        test_paths = sorted(tops) if tops <= {"test", "tests"} else []
    return [*options, *test_paths]


def _common_paths(tree: Tree, folder: str, runs: list[Run]) -> list[str]:
    """Return the paths that CI gives pytest; none if it ever runs it on everything."""
    test_paths: list[str] = []
    for run in _unit_runs(runs):
        named = _paths_in(tree, folder, run)
        if not named:
            return []
        test_paths += named
    if any(path.endswith(".py") for path in test_paths):  # new tests would be missed
        return []
    return [path for path in dict.fromkeys(test_paths) if not _is_inside(path, test_paths)]


def _is_inside(path: str, folders: list[str]) -> bool:
    return any(path.startswith(f"{folder}/") for folder in folders)


def _paths_in(tree: Tree, folder: str, run: Run) -> list[str]:
    takes_a_path = ("--cov", "--ignore", "-c", "--rootdir", "--cov-config", "--pythonpath", "-p")
    named = []
    for previous, word in zip(["", *run.arguments], run.arguments, strict=False):
        path = posixpath.normpath(word)
        is_path = shell.is_plain(word) and " " not in word and not path.startswith(".")
        if is_path and previous not in takes_a_path and tree.exists(folder, path):
            named.append(path)
    return named
