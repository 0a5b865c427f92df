"""Choose the script of a package.json that runs its tests, and does little else."""

import re
from fnmatch import fnmatchcase

from agent_starter.detect import ci, shell
from agent_starter.detect.shell import Command
from agent_starter.detect.tree import Tree

_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SCRIPT_RUNNERS = ("run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently")
_TEST_NAME = re.compile(r"(?:^|[:_-])(?:tests?|unit|spec|jest|vitest|mocha|ava|e2e)(?:$|[:_-])")
_SIDE_JOB_NAME = re.compile(
    r"watch|debug|update|snap|bench|perf|lint|format|type|size|build|clean|setup|install|report"
    r"|^pre|^post|\b(?:ui|dev|open|headed|serve|server|start|gen\w*)$"
)
_LINT_NAME = re.compile(r"lint|format|\btype(?:s|check)?\b")
# The usual names for "only the unit tests, once", best first.
_UNIT_NAME_ENDINGS = ("unit", "only", "run", "once", "spec", "node", "jest", "vitest", "ci")

_EXEC = r"^(?:(?:npx|bunx|pnpm|yarn|npm|exec|run|-\S+) )*(?:\S*/)?"
_RUNNER = re.compile(
    r"(?:^|[ /])(?:jest|vitest|_?mocha|ava|tap|tape|uvu|jasmine|borp|qunit|bun test|vp test"
    r"|(?:node|tsx)\b.* --test|(?:react-scripts|craco|ng|playwright) test|karma start)(?:\.js)?"
    r"(?: |$)"
)
_LINTS = re.compile(
    _EXEC + r"(?:\w*lint[\w-]*|prettier|xo|(?:semi|ts-)?standard|snazzy|biome|[jt]shint|oxfmt|tsd"
    r"|flow|knip|attw|size-limit|tstyche|svelte-check|(?:vue-)?tsc .*--noEmit|remark)(?: |$)"
)
_PREPARES = re.compile(
    _EXEC + r"(?:echo|exit|true|rm|rimraf|del|mkdir|cp|tsc|rollup|tsup|webpack|\w+ build)(?: |$)"
)
_BUILDS = re.compile(r"\b(?:tsc|rollup|tsup|webpack|build|babel)(?: |$)")
_WATCHES = re.compile(r"--watch(?:All)?(?: |$)|vitest (?:watch|dev|--ui)|nodemon")
_NEEDS_MORE = re.compile(r"\b(?:playwright|cypress|karma|wdio|testcafe|nightwatch|docker)\b")
_RUNS_ALL_PACKAGES = re.compile(
    r"\bpnpm\b.* (?:-r|--recursive|recursive|(?:--filter|-F)[= ]\S*[*!]\S*)(?: |$)"
    r"|\bnpm\b.* (?:--workspaces|-ws)\b|\byarn workspaces\b|\bbun\b.*(?:\*|--workspaces)"
    r"|\b(?:turbo|wsrun|lage)\b|\blerna (?:run|exec)\b|\bnx run-many\b"
)
_RUNS_ONE_PACKAGE = re.compile(
    r"^(?:npm|pnpm|yarn|bun)\b.* (?:--filter|-F|-w|--workspace|workspace|--prefix|--cwd|-C|--dir)"
    r"[= ](?P<package>\S+)"
)


class Script:
    """A script, with those that it calls and its `pre` and `post` scripts."""

    def __init__(self, tree: Tree, folder: str, scripts: dict[str, str], name: str) -> None:
        self.name = name
        self.called: list[str] = []
        self._lint_commands: list[Command] = []  # those of scripts such as `lint` or `test:types`
        self._folder = folder
        self._scripts = scripts
        self.commands = self._expand(name)
        self.is_unsafe = any(command.is_unsafe for command in ci.follow(tree, self.commands))

    def _expand(self, name: str) -> list[Command]:
        expanded: list[Command] = []
        for step in (f"pre{name}", name, f"post{name}"):
            if step not in self._scripts or step in self.called:
                continue
            self.called.append(step)
            for command in shell.split(self._scripts[step], self._folder):
                names = called_scripts(command, self._folder, self._scripts)
                if not names or command.is_unsafe:
                    expanded.append(command)
                for inner in names:
                    inner_commands = self._expand(inner)
                    expanded += inner_commands
                    if _LINT_NAME.search(inner):
                        self._lint_commands += inner_commands
        return expanded

    def _is_lint(self, command: Command) -> bool:
        is_named_so = command in self._lint_commands and not _RUNNER.search(command.text)
        return is_named_so or bool(_LINTS.search(command.text))

    def _has(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(command.text) for command in self.commands)

    @property
    def test_commands(self) -> list[Command]:
        """Return the commands that may run tests: all that are not known to do something else."""
        return [
            command
            for command in self.commands
            if not self._is_lint(command) and not _PREPARES.search(command.text)
        ]

    @property
    def runner_commands(self) -> list[Command]:
        """Return the commands that start a known test runner in the package's own folder."""
        return [
            command
            for command in self.test_commands
            if _RUNNER.search(command.text) and not self._is_elsewhere(command)
        ]

    @property
    def runs_all_packages(self) -> bool:
        return any(
            _RUNS_ALL_PACKAGES.search(command.text) and _TEST_NAME.search(":".join(command.words))
            for command in self.commands
        )

    @property
    def only_delegates(self) -> bool:
        """Tell whether all that it does is run the tests of packages that it names."""
        return not self.runs_all_packages and all(map(self._is_elsewhere, self.test_commands))

    def _is_elsewhere(self, command: Command) -> bool:
        return command.folder != self._folder or bool(named_package(command))

    @property
    def watches(self) -> bool:
        return self._has(_WATCHES)

    @property
    def needs_browser_or_docker(self) -> bool:
        has_telling_name = any(re.search(r"e2e|browser", name) for name in self.called)
        return has_telling_name or self._has(_NEEDS_MORE)

    @property
    def can_run(self) -> bool:
        return bool(self.test_commands) and not self.is_unsafe and not self.watches

    @property
    def only_tests(self) -> bool:
        lints = any(map(self._is_lint, self.commands))
        return self.can_run and not self.needs_browser_or_docker and not lints

    def skips_a_build_of(self, whole: "Script") -> bool:
        """Tell whether `whole` compiles before these tests, which alone may then see old code."""
        texts = {command.text for command in self.commands}
        tests = {command.text for command in self.test_commands}
        builds: set[str] = set()
        for command in whole.commands:
            if command.text in tests and not _BUILDS.search(command.text):
                return not builds <= texts
            if _BUILDS.search(command.text) and not whole._is_lint(command):
                builds.add(command.text)
        return False


def read_scripts(tree: Tree, folder: str) -> dict[str, str]:
    scripts = tree.read_json(folder, "package.json").get("scripts")
    if not isinstance(scripts, dict):
        return {}
    return {name: text for name, text in scripts.items() if isinstance(text, str)}


def named_package(command: Command) -> str:
    """Return the name or path of the one package that a package manager is told to work in."""
    match = _RUNS_ONE_PACKAGE.search(command.text)
    return match["package"] if match else ""


def called_scripts(command: Command, folder: str, scripts: dict[str, str]) -> list[str]:
    """Return the scripts of a folder's package that a command runs."""
    program, *arguments = command.words
    is_for_others = named_package(command) or _RUNS_ALL_PACKAGES.search(command.text)
    if command.folder != folder or is_for_others:
        return []
    words = [word for word in arguments if not word.startswith("-")]
    if program in _SCRIPT_RUNNERS:
        globs = [re.sub(r"^(?:npm|pnpm|yarn|bun)(?::| run | )", "", word) for word in words]
        return [name for glob in globs for name in scripts if fnmatchcase(name, glob)]
    if program not in _MANAGERS and command.words[:2] != ["node", "--run"]:
        return []
    if command.words[:2] == ["bun", "test"]:  # Bun's own runner
        return []
    names = [word for word in words if word not in ("run", "run-script")]
    if not names:
        return []
    if names[0].startswith("/"):  # pnpm takes a regular expression; most are a prefix
        prefix = re.split(r"[.(\[$]", names[0].strip("/^"))[0]
        return [name for name in scripts if name.startswith(prefix)]
    return [name for name in scripts if name == names[0]]


def choose(tree: Tree, hints: ci.Hints, folder: str) -> Script | None:
    """Return the script that is best for running after an edit, if any can be."""
    scripts = read_scripts(tree, folder)
    main = Script(tree, folder, scripts, "test")
    if main.only_tests:
        return main

    others = []
    for name in scripts:
        is_test = _TEST_NAME.search(name) and not _SIDE_JOB_NAME.search(name)
        if is_test and name != "test" and re.fullmatch(r"\w[\w:.-]*", name):
            script = Script(tree, folder, scripts, name)
            if script.can_run and (script.runner_commands or _unit_rank(name) == 0):
                others.append(script)
    run_by_ci = set()
    for command in hints.commands:
        run_by_ci.update(called_scripts(command, folder, scripts))
    others.sort(key=lambda script: (script.name not in run_by_ci, _unit_rank(script.name)))

    focused = [script for script in others if script.only_tests]
    if main.can_run:
        focused = [script for script in focused if not script.skips_a_build_of(main)]
    if main.can_run and not main.needs_browser_or_docker:
        # It lints too. That is better than a script which leaves some of its tests out.
        return _same_tests(main, focused) or main
    if focused:
        return min(focused, key=lambda script: _unit_rank(script.name) > 0)
    if main.can_run:
        return main
    if others and not main.runner_commands:
        return others[0]
    return None


def _same_tests(main: Script, scripts: list[Script]) -> Script | None:
    """Return a script that runs all the tests that `main` does."""
    wanted = {command.text for command in main.runner_commands or main.test_commands}
    for script in scripts:
        if wanted <= {command.text for command in script.commands}:
            return script
    return None


def _unit_rank(name: str) -> int:
    for rank, ending in enumerate(_UNIT_NAME_ENDINGS):
        if name.endswith(ending):
            return rank
    return len(_UNIT_NAME_ENDINGS)
