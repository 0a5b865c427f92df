"""Find the suites of the languages whose command is the table's, or nearly."""

import posixpath
import re
from dataclasses import replace
from fnmatch import fnmatchcase

from agent_starter.detect import shell, toml_text
from agent_starter.detect import tree as paths
from agent_starter.detect.ci import Run
from agent_starter.detect.survey import Survey
from agent_starter.detect.table import Suite
from agent_starter.detect.tree import ROOT, Tree

_NAME = r"[^/\n]*"
_JVM_TEST = r"src/\w*[tT]est/.*\.(?:java|kt|scala|groovy)"
_MAX_SOURCES_READ = 200


def find_go(survey: Survey) -> list[Suite]:
    """Return a suite for each module, since `./...` stops at a nested one."""
    modules = survey.tree.folders_with("go.mod")
    if not modules:
        return []
    suites = []
    test_files = survey.tree.files_matching(rf"{_NAME}_test\.go")
    for folder, tests in paths.group_by_owner(test_files, modules).items():
        # Tests get a module of their own to keep their dependencies out of the product's.
        is_project = paths.is_project(re.sub(r"(?:^|/)tests?$", "", folder) or ROOT)
        suite = survey.table.usual_suite(folder, "go")
        if not suite or not tests or not is_project:
            continue
        command = suite.command
        tags = _agreed_options(survey.ci.runs(suite.folder, "go test"), "-tags")
        if tags and not re.search(r"integration|e2e", tags):
            command = command.replace("go test", f"go test{tags}")
        if _is_outside_go_workspace(survey.tree, suite.folder):
            command = f"GOWORK=off {command}"
        suites.append(replace(suite, command=command))
    return suites


def _is_outside_go_workspace(tree: Tree, folder: str) -> bool:
    """Tell whether a go.work leaves this module out, so that go refuses to work in it."""
    for place in (folder, *paths.parents(folder)):
        if text := tree.read(place, "go.work"):
            words = re.findall(r'[^\s()"]+', re.sub(r"//.*", "", text))
            return all(paths.join(place, word) != folder for word in words)
    return False


def find_rust(survey: Survey) -> list[Suite]:
    """Return a suite for each workspace, and for each crate that is in none."""
    tree = survey.tree
    crates = tree.folders_with("Cargo.toml")
    roots: list[str] = []
    for crate in crates:
        if not any(_is_cargo_member(tree, crate, root) for root in roots):
            roots.append(crate)
    if not roots:
        return []
    suites = []
    for root, sources in paths.group_by_owner(tree.files_matching(rf"{_NAME}\.rs"), roots).items():
        suite = survey.table.usual_suite(root, "rust")
        if not suite or not paths.is_project(root) or not _has_rust_tests(tree, sources):
            continue
        command = suite.command
        has_members = any(_is_cargo_member(tree, crate, root) for crate in crates)
        if has_members and command == "cargo test":
            command += " --workspace"
        runs = survey.ci.runs(root, r"cargo (?:\+\S+ )?(?:test|nextest run)")
        if runs and all("--all-features" in run.arguments for run in runs):
            command += " --all-features"
        suites.append(replace(suite, command=command + _agreed_options(runs, "--features")))
    return suites


def _is_cargo_member(tree: Tree, crate: str, root: str) -> bool:
    if crate == root or not paths.is_within(crate, root):
        return False
    manifest = tree.read(root, "Cargo.toml")
    if "[workspace" not in manifest or "[workspace]" in tree.read(crate, "Cargo.toml"):
        return False
    excluded = toml_text.arrays(manifest, "workspace").get("exclude", [])
    for glob in excluded:
        path = paths.join(root, glob)
        if paths.is_within(crate, path) or fnmatchcase(crate, path):
            return False
    return True


def _has_rust_tests(tree: Tree, sources: list[str]) -> bool:
    if any("/tests/" in f"/{path}" for path in sources):
        return True
    marker = re.compile(r"#\[(?:\w+::)?test\b|#\[cfg\(test\)|//[/!] ```")
    return any(marker.search(tree.read(ROOT, path)) for path in sources[:_MAX_SOURCES_READ])


def find_jvm(survey: Survey) -> list[Suite]:
    manifests = ["pom.xml", "gradlew", "settings.gradle", "settings.gradle.kts"]
    manifests += ["build.gradle", "build.gradle.kts"]
    return _usual_suites(survey, "jvm", manifests, _JVM_TEST, runs_nested="^")


def find_dotnet(survey: Survey) -> list[Suite]:
    """Return a suite for the outermost solution with tests, or else for each test project."""
    tree = survey.tree
    files = tree.files_matching(rf"{_NAME}\.(?:slnx?|[cf]sproj)")
    files = [
        path for path in files if shell.is_plain(path) and paths.is_own_code(paths.folder_of(path))
    ]
    solutions = [path for path in files if not path.endswith("proj")]
    test_projects = [
        path
        for path in files
        if path.endswith("proj")
        and re.search(r"(?i)Test\.Sdk|xunit|nunit|mstest|tunit", path + tree.read(ROOT, path))
    ]
    suites = []
    untaken = set(test_projects)
    for solution in sorted(solutions, key=lambda path: (path.count("/"), len(path))):
        text = tree.read(ROOT, solution)
        taken = {path for path in untaken if posixpath.basename(path) in text}
        if not taken:
            continue
        untaken -= taken
        folder = paths.folder_of(solution)
        if not all(paths.is_within(path, folder) for path in taken):
            folder = ROOT
        is_alone = [path for path in files if paths.folder_of(path) == folder] == [solution]
        argument = "" if is_alone else f" {shell.quote(paths.relative(solution, folder))}"
        suites.append(Suite(folder, f"dotnet test{argument}", ".NET"))
    # The root, because the code under test is beside a test project and not inside it.
    return suites or [
        Suite(ROOT, f"dotnet test {shell.quote(path)}", ".NET")
        for path in test_projects
        if paths.folder_of(path) != ROOT
    ]


def find_ruby(survey: Survey) -> list[Suite]:
    tests = rf"(?:{_NAME}_(?:spec|test)|(?:test|spec)_{_NAME})\.rb"
    return _usual_suites(survey, "ruby", ["Gemfile", "Rakefile", ".rspec"], tests)


def find_php(survey: Survey) -> list[Suite]:
    manifests = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml", "composer.json"]
    suites: list[Suite] = []
    for suite in _usual_suites(survey, "php", manifests, rf"(?:{_NAME}Test|[tT]ests?/.*)\.php"):
        # A part of a larger project, which installs and tests it.
        if not any(paths.is_within(suite.folder, outer.folder) for outer in suites):
            runs = survey.ci.runs(suite.folder, "phpunit")
            options = _agreed_options(runs, "-c", "--configuration", "--exclude-group")
            suites.append(replace(suite, command=suite.command + options))
    return suites


def find_elixir(survey: Survey) -> list[Suite]:
    return _usual_suites(survey, "elixir", ["mix.exs"], rf"{_NAME}_test\.exs", "apps_path")


def find_dart(survey: Survey) -> list[Suite]:
    return _usual_suites(survey, "dart", ["pubspec.yaml"], r"test/.*_test\.dart")


def find_zig(survey: Survey) -> list[Suite]:
    return _usual_suites(survey, "zig", ["build.zig"], rf"{_NAME}\.zig")


def _usual_suites(
    survey: Survey, language: str, manifests: list[str], test_file: str, runs_nested: str = ""
) -> list[Suite]:
    """Return the table's suite for each project that has tests of its own.

    A project whose manifest has the pattern `runs_nested` runs the tests of those inside it.
    """
    projects = []
    outer_projects: set[str] = set()
    for folder in survey.tree.folders_with(*manifests):
        if paths.nearest_above(folder, outer_projects):
            continue
        if paths.is_own_code(folder) and not paths.is_project(folder):
            continue  # a part of the tests of the project above, such as a dummy application
        projects.append(folder)
        if runs_nested and re.search(runs_nested, survey.tree.read(folder, *manifests)):
            outer_projects.add(folder)
    if not projects:
        return []
    suites = []
    tests_by_project = paths.group_by_owner(survey.tree.files_matching(test_file), projects)
    for folder, tests in tests_by_project.items():
        if not tests or not paths.is_project(folder):
            continue
        if suite := survey.table.usual_suite(folder, language):
            suites.append(suite)
    return suites


def _agreed_options(runs: list[Run], *names: str) -> str:
    """Return those of the named options that CI gives on every run, each after a space."""
    if not runs:
        return ""
    options = shell.pick_options(runs[0].arguments, *names)
    for run in runs:
        given = shell.pick_options(run.arguments, *names)
        options = [option for option in options if option in given]
    return "".join(f" {option}" for option in options)
