"""Find the suites of JavaScript packages, in a workspace or not."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from agent_starter.detect import scripts, shell
from agent_starter.detect import tree as paths
from agent_starter.detect.scripts import Script
from agent_starter.detect.shell import Command
from agent_starter.detect.survey import Survey
from agent_starter.detect.table import Suite
from agent_starter.detect.tree import Tree

_TEST_FILE = (
    r"(?:(?:[^/\n]*[._-])?(?:test|spec)s?|test-[^/\n]*|(?:tests?|spec|__tests__|e2e)/.*)"
    r"\.(?:[cm]?[jt]sx?|coffee)"
)
_MAX_SEPARATE_PACKAGES = 12
_RUNNER_SETTINGS = ("vitest.config", "vitest.workspace", "vite.config", "jest.config")


@dataclass(frozen=True)
class Manager:
    name: str
    stack: str
    lock_files: tuple[str, ...]
    test: str
    run: str  # comes before a script's name
    execute: str  # comes before an installed program
    test_all: str = ""  # the `test` script of each package that has one


_NPM = Manager(
    name="npm",
    stack="Node",
    lock_files=("package-lock.json",),
    test="npm test",
    run="npm run",
    execute="npx --no-install",
    test_all="npm test --workspaces --if-present",
)
_MANAGERS = (
    Manager(
        name="pnpm",
        stack="Node with pnpm",
        lock_files=("pnpm-lock.yaml", "pnpm-workspace.yaml"),
        test="pnpm test",
        run="pnpm run",
        execute="pnpm exec",
        test_all="pnpm -r --no-bail test",
    ),
    Manager("yarn", "Node with Yarn", ("yarn.lock",), "yarn test", "yarn run", "yarn"),
    Manager("bun", "Node with Bun", ("bun.lock", "bun.lockb"), "bun run test", "bun run", "bunx"),
    _NPM,
)


def find(survey: Survey) -> list[Suite]:
    folders = survey.tree.folders_with("package.json")
    if not folders:
        return []
    packages = [folder for folder in folders if paths.is_project(folder)]
    tests = []
    test_files = survey.tree.files_matching(_TEST_FILE)
    for folder, owned in paths.group_by_owner(test_files, folders).items():
        if paths.is_own_code(folder):
            tests += owned
    suites = []
    settled = set()
    for folder in packages:
        if folder in settled:
            continue
        members = _members(survey.tree, folder, folders)
        settled.update(members)
        suites += _workspace_suites(survey, folder, members, tests)
    return suites


def _members(tree: Tree, folder: str, packages: list[str]) -> list[str]:
    """Return the packages of the workspace whose root this is, if it is one."""
    globs = tree.read_json(folder, "package.json").get("workspaces")
    if isinstance(globs, dict):
        globs = globs.get("packages")
    globs = globs or tree.read_json(folder, "lerna.json").get("packages")
    pnpm_list = re.search(
        r"(?ms)^packages:(.*?)(?=^\w|\Z)", tree.read(folder, "pnpm-workspace.yaml")
    )
    if pnpm_list:
        globs = re.findall(r"!?[\w.*][\w./*@-]*", re.sub(r"#.*", "", pnpm_list[1]))
    if not isinstance(globs, list):
        return []
    included = [paths.join(folder, str(glob)) for glob in globs]
    excluded = [paths.join(folder, str(glob)[1:]) for glob in globs if str(glob).startswith("!")]
    return [
        package
        for package in packages
        if package != folder and _matches(package, included) and not _matches(package, excluded)
    ]


def _matches(folder: str, globs: list[str]) -> bool:
    return any(fnmatchcase(folder, glob) for glob in globs)


def _workspace_suites(
    survey: Survey, folder: str, members: list[str], tests: list[str]
) -> list[Suite]:
    """Return the suites of a package, and of the members of its workspace if it has any."""
    script = scripts.choose(survey.tree, survey.ci, folder)
    root_suite = _package_suite(survey, folder, script, tests)
    member_suites = []
    for member in filter(paths.is_project, members):
        member_script = scripts.choose(survey.tree, survey.ci, member)
        if suite := _package_suite(survey, member, member_script, tests):
            member_suites.append(suite)

    # With no script and no tests at the root, a runner's settings there are for members to share.
    is_shared = script is None and member_suites and not _has_own_tests(folder, members, tests)
    if root_suite is None or (is_shared and not survey.ci.runs(folder, "(?:vitest|jest)")):
        return _combined(survey.tree, folder, members, member_suites)
    if script and script.runs_all_packages:
        if all(_is_fit_to_run(survey.tree, member, script.name) for member in members):
            return [root_suite]
        return member_suites
    if script and script.needs_browser_or_docker:
        return member_suites or [root_suite]
    if _reaches_members(survey.tree, folder, script, members, tests):
        apart = [suite for suite in member_suites if _is_run_apart(survey, folder, suite.folder)]
        return [root_suite, *apart]
    return [root_suite, *_combined(survey.tree, folder, members, member_suites)]


def _has_own_tests(folder: str, members: list[str], tests: list[str]) -> bool:
    return bool(paths.group_by_owner(tests, [folder, *members])[folder])


def _is_fit_to_run(tree: Tree, folder: str, name: str) -> bool:
    script = Script(tree, folder, scripts.read_scripts(tree, folder), name)
    return not script.is_unsafe and not script.watches


def _reaches_members(
    tree: Tree, folder: str, script: Script | None, members: list[str], tests: list[str]
) -> bool:
    """Tell whether the runner at a workspace's root finds the tests of its members too."""
    if not _has_own_tests(folder, members, tests):
        return True  # it has no others to run
    command_text = " ".join(command.text for command in script.commands) if script else ""
    names = [name for name in tree.names_by_folder[folder] if name.startswith(_RUNNER_SETTINGS)]
    settings = tree.read(folder, *names)
    tops = {paths.relative(member, folder).partition("/")[0] for member in members}
    if any(f"{top}/" in command_text + settings for top in tops):
        return True
    searches_everywhere = re.search(r"\b(?:jest|vitest)\b", command_text)
    return bool(searches_everywhere) and not re.search(r"\b(?:include|testMatch|roots)\b", settings)


def _is_run_apart(survey: Survey, root: str, member: str) -> bool:
    """Tell whether CI runs a member's tests by themselves."""
    root_scripts = scripts.read_scripts(survey.tree, root)
    reached: list[Command] = []
    for command in survey.ci.commands:
        reached.append(command)
        for name in scripts.called_scripts(command, root, root_scripts):
            reached += Script(survey.tree, root, root_scripts, name).commands
    package_name = survey.tree.read_json(member, "package.json").get("name")
    for command in reached:
        named = scripts.named_package(command)
        is_there = named == package_name or paths.join(command.folder, named) == member
        if is_there and "test" in command.words:
            return True
    return False


def _combined(tree: Tree, folder: str, members: list[str], suites: list[Suite]) -> list[Suite]:
    """Replace many members' suites with the manager's command, if that runs just the same."""
    if len(suites) <= _MAX_SEPARATE_PACKAGES:
        return suites
    manager = _manager(tree, folder)
    test_all = manager.test_all
    if manager.name == "yarn" and tree.exists(folder, ".yarnrc.yml"):  # Yarn 1 cannot skip any
        test_all = "yarn workspaces foreach --all run test"
    with_script = {member for member in members if "test" in scripts.read_scripts(tree, member)}
    is_same = with_script == {suite.folder for suite in suites}
    if test_all and is_same and all(suite.command == manager.test for suite in suites):
        return [Suite(folder, test_all, manager.stack)]
    return suites


def _package_suite(
    survey: Survey, folder: str, script: Script | None, tests: list[str]
) -> Suite | None:
    has_tests = any(paths.is_within(path, folder) for path in tests)
    manager = _manager(survey.tree, folder)
    if script is None:
        command = _direct_command(survey, folder, manager) if has_tests else ""
    elif script.only_delegates or not (
        has_tests or script.runner_commands or script.runs_all_packages
    ):
        return None
    elif script.name == "test":
        command = manager.test
    else:
        command = f"{manager.run} {script.name}"
    if not command:
        return None
    if script and any(step.words[:2] == ["ng", "test"] for step in script.commands[-1:]):
        command += _angular_once(script, manager)
    return Suite(folder, command, manager.stack)


def _angular_once(script: Script, manager: Manager) -> str:
    """Return the option that stops `ng test` from watching, which it does unasked."""
    if "watch" in script.commands[-1].text:
        return ""
    return " -- --watch=false" if manager is _NPM else " --watch=false"


def _direct_command(survey: Survey, folder: str, manager: Manager) -> str:
    """Return the runner by itself, for a package in which no script is fit to run."""
    main = Script(survey.tree, folder, scripts.read_scripts(survey.tree, folder), "test")
    for command in main.runner_commands:
        words = [word for word in command.words if not re.match(r"--watch|--ui$|watch$", word)]
        if not command.is_unsafe and all(map(shell.is_plain, words)):
            variables = {
                name: value for name, value in command.variables.items() if shell.is_plain(value)
            }
            assignments = [f"{name}={shell.quote(value)}" for name, value in variables.items()]
            prefix = [] if words[0] in ("node", "bun", "npx") else [manager.execute]
            return " ".join([*assignments, *prefix, *map(shell.quote, words)])
    names = survey.tree.names_by_folder[folder]
    for settings, runner in (
        ("vitest.", "vitest run"),
        ("jest.config.", "jest"),
        ("playwright.config.", "playwright test"),
    ):
        is_configured = any(name.startswith(settings) for name in names)
        if is_configured or survey.ci.runs(folder, runner.split()[0] + "(?! install)"):
            return f"{manager.execute} {runner}"
    for runner in ("bun test", "node --test"):
        if survey.ci.runs(folder, runner):
            return runner
    return ""


def _manager(tree: Tree, folder: str) -> Manager:
    """Return the package manager that this folder or the nearest above it has chosen."""
    for place in (folder, *paths.parents(folder)):
        declared = str(tree.read_json(place, "package.json").get("packageManager"))
        for manager in _MANAGERS:
            if declared.startswith(f"{manager.name}@"):
                return manager
        for manager in _MANAGERS:
            if any(tree.exists(place, name) for name in manager.lock_files):
                return manager
    return _NPM
