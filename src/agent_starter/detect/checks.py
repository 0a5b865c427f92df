"""Find a project's lint and type checks.

Each is the tool itself, with only the paths and the options that are known to do no more than read.
"""

import re

from agent_starter.detect import ci, shell
from agent_starter.detect import tree as paths
from agent_starter.detect.check_calls import Calls
from agent_starter.detect.ci import Run
from agent_starter.detect.tree import ROOT, Tree
from agent_starter.lock import CheckSetting, SuiteSetting

_MAX_FOLDERS = 12  # for each tool
_RUFF_SETTINGS = ("ruff.toml", ".ruff.toml")
_MYPY_SETTINGS = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
_MYPY_SECTION = r"(?ms)^\[(?:tool\.)?mypy\](.*?)(?=^\[|\Z)"
_MYPY_FLAGS = (
    r"--(?:strict\S*|ignore-missing-imports|(?:dis)?allow-\S+|warn-\S+|check-untyped-defs"
    r"|explicit-package-bases|namespace-packages)"
)
_PYTHON_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "requirements.txt", "mypy.ini")
_ESLINT_SETTINGS = r"eslint\.config\.[cm]?[jt]s|\.eslintrc(?:\.\w+)?"
_FOR_A_BUILD = r"build|cjs|esm|commonjs|prod"
_CLIPPY_FLAGS = r"--(?:workspace|all|all-targets|all-features|tests|examples|benches|lib|bins)"
_GLOB = re.compile(r"[\w./*{},@-]*[*{][\w./*{},@-]*")


def find(tree: Tree, test_commands: str) -> list[CheckSetting]:
    finder = _Finder(tree, test_commands)
    python = _PYTHON_FILES
    # The last column says whether a run takes in the projects below its folder.
    tools = (
        (finder.ruff, (*python, *_RUFF_SETTINGS), True),
        (finder.flake8, (*python, ".flake8"), True),
        (finder.mypy, python, False),
        (finder.pyright, (*python, "pyrightconfig.json"), True),
        (finder.eslint, ("package.json",), True),
        (finder.biome, ("package.json",), True),
        (finder.tsc, ("package.json",), False),
        (finder.go_vet, ("go.mod",), False),
        (finder.clippy, ("Cargo.toml",), True),
    )
    checks: list[CheckSetting] = []
    for commands_in, manifests, is_recursive in tools:
        found: dict[str, list[str]] = {}
        for folder in dict.fromkeys([ROOT, *tree.folders_with(*manifests)]):
            is_covered = is_recursive and paths.nearest_above(folder, found)
            if is_covered or not paths.is_project(folder) or len(found) == _MAX_FOLDERS:
                continue
            if commands := commands_in(folder):
                found[folder] = commands
        for folder, commands in found.items():
            for command in commands:
                setting = SuiteSetting(folder=folder, command=command)
                checks.append(command if folder == ROOT else setting)
    return checks


class _Finder:
    """Each public method returns one tool's commands for a folder."""

    def __init__(self, tree: Tree, test_commands: str) -> None:
        self._tree = tree
        self._uses_poetry = "poetry run" in test_commands
        self._by_ending: dict[str, list[str]] = {}
        self._calls = Calls(tree, ci.Hints(tree))

    def ruff(self, folder: str) -> list[str]:
        runs = self._calls.of(folder, r"ruff check|ruff(?! format)")
        hook = self._calls.hook("ruff", "ruff-check")
        settings = self._tree.read(folder, *_RUFF_SETTINGS).strip()
        pyproject = self._tree.read(folder, "pyproject.toml")
        settings += "".join(re.findall(r"(?ms)^\[tool\.ruff.*?(?=^\[|\Z)", pyproject))
        only_formats = self._calls.hook("ruff-format") or self._calls.of(folder, "ruff format")
        has_rules = re.search(r"lint|select|ignore", settings) or (settings and not only_formats)
        is_hooked = hook and folder == ROOT and not self._has_ruff_settings_below()
        if not runs and not has_rules and not (hook and settings) and not is_hooked:
            return []
        options = ("--config", "--select", "--extend-select", "--ignore", "--line-length")
        words = self._arguments(runs, "--preview", options)
        if hook and not runs:
            words = self._hook_arguments(hook, folder, "--preview", options)
            if excluded := self._excluded(hook, folder):
                words.append(f"--extend-exclude={','.join(excluded)}")
        return [self._python(folder, "ruff check", words)]

    def flake8(self, folder: str) -> list[str]:
        runs = self._calls.of(folder, "flake8")
        hook = self._calls.hook("flake8") if folder == ROOT else None
        if not runs and not hook:  # its settings are often left behind
            return []
        options = ("--config", "--select", "--ignore", "--extend-ignore", "--max-line-length")
        words = self._arguments(runs, "", options)
        if hook and not runs:
            words = self._hook_arguments(hook, folder, "", options)
        if not any(self._tree.exists(folder, word) for word in words if word != "."):
            words.append("--extend-exclude=.venv,venv,node_modules,.claude")
        return [self._python(folder, "flake8", words)]

    def mypy(self, folder: str) -> list[str]:
        runs = self._calls.of(folder, "mypy")
        hook = self._calls.hook("mypy")
        section = re.search(_MYPY_SECTION, self._tree.read(folder, *_MYPY_SETTINGS))
        above = [run for parent in paths.parents(folder) for run in self._calls.of(parent, "mypy")]
        if any(paths.is_within(word, folder) for run in above for word in run.arguments):
            return []
        is_hooked = hook and folder == ROOT and self._python_sources(ROOT)
        if not runs and not section and not is_hooked:
            return []
        options = ("--config-file", "-p", "--package", "-m", "--exclude")
        words = self._arguments(runs, _MYPY_FLAGS, options)
        names_files = section and re.search(r"(?m)^(?:files|packages|modules) *=", section[1])
        if hook and not runs and not names_files:
            hook = {"args": ["--ignore-missing-imports"], **hook}  # the hook's own default
            words = self._hook_arguments(hook, folder, _MYPY_FLAGS, options)
        if hook and runs and not hook.get("entry") and not names_files:
            # Then the calls are for the rest, such as tests of the types.
            sources = self._calls.paths_of(hook, "files", folder) or self._python_sources(folder)
            named = [word.rstrip("/").split()[-1] for word in words]
            if "." not in named:
                words += [
                    name
                    for name in sources
                    if not any(paths.is_within(path, name) for path in named)
                ]
        has_target = any(re.match(r"[^-]|-[pm] |--package", word) for word in words)
        if not has_target and not names_files:
            words += self._python_sources(folder) or ["."]
        return [self._python(folder, "mypy", words)]

    def pyright(self, folder: str) -> list[str]:
        pyproject = self._tree.read(folder, "pyproject.toml")
        runs = self._calls.of(folder, "(?:based)?pyright")
        runs = [run for run in runs if "--verifytypes" not in run.arguments]
        section = re.search(r"(?m)^\[tool\.(?:based)?pyright\]", pyproject)
        has_settings = section or self._tree.exists(folder, "pyrightconfig.json")
        is_in_ci = self._calls.hook("pyright") or self._calls.is_named_in_ci("pyright")
        # Settings alone may be for an editor, beside the type checker that the team relies on.
        is_required = re.search(r"""["'\n](?:based)?pyright\b""", pyproject)
        is_used = is_in_ci or is_required or not self.mypy(folder)
        if not runs and not (has_settings and is_used):
            return []
        program = "basedpyright" if "basedpyright" in pyproject else "pyright"
        return [self._python(folder, program, self._arguments(runs, "", ("-p", "--project")))]

    def eslint(self, folder: str) -> list[str]:
        runs = self._calls.of(folder, "eslint")
        names = self._tree.names_by_folder.get(folder, [])
        has_settings = any(re.fullmatch(_ESLINT_SETTINGS, name) for name in names)
        if not runs and not (has_settings and self._depends_on(folder, "eslint")):
            return []
        options = ("-c", "--config", "--ext", "--ignore-path", "--max-warnings", "--ignore-pattern")
        words = self._arguments(runs, "--quiet|--report-unused-disable-directives", options)
        if all(word.startswith("-") for word in words):
            words.append(".")
        return [self._node("eslint", words)]

    def biome(self, folder: str) -> list[str]:
        runs = self._calls.of(folder, "biome (?:check|ci|lint)")
        settings = self._tree.read(folder, "biome.json", "biome.jsonc").strip()
        only_formats = re.search(r'"linter"\s*:\s*\{\s*"enabled"\s*:\s*false', settings)
        if not runs and (not settings or only_formats):
            return []
        verb = "check" if runs and "lint" not in runs[0].command.words else "lint"
        return [self._node(f"biome {verb}", self._arguments(runs, "--error-on-warnings", ()))]

    def tsc(self, folder: str) -> list[str]:
        runs = self._calls.of(folder, "(?:vue-)?tsc")
        is_checked_otherwise = self._calls.of(folder, "svelte-check|astro check|nuxi? typecheck")
        if not runs and (is_checked_otherwise or not self._has_own_typescript(folder)):
            return []
        names = [self._typescript_settings(run) for run in runs] or ["tsconfig.json"]
        # The settings for a build only narrow those for checking.
        names = [name for name in names if not re.search(_FOR_A_BUILD, name)] or names[:1]
        projects = [each for name in names for each in self._typescript_projects(folder, name)]
        program = "vue-tsc" if self._depends_on(folder, "vue-tsc") else "tsc"
        return [
            self._node(f"{program} --noEmit", [f"-p {name}"] if name != "tsconfig.json" else [])
            for name in list(dict.fromkeys(projects))[:_MAX_FOLDERS]
        ]

    def go_vet(self, folder: str) -> list[str]:
        sources = self._files(r"\.go")
        owned = paths.group_by_owner(sources, self._tree.folders_with("go.mod"))
        if not owned.get(folder):
            return []
        arguments = [word for run in self._calls.of(folder, "go vet")[:1] for word in run.arguments]
        return [" ".join(["go vet", *shell.pick_options(arguments, "-tags"), "./..."])]

    def clippy(self, folder: str) -> list[str]:
        manifest = self._tree.read(folder, "Cargo.toml")
        program = r"cargo(?: \+\S+)? clippy"
        runs = self._calls.of(folder, program) or self._calls.of(ROOT, program)
        has_settings = any(self._tree.exists(folder, f"{dot}clippy.toml") for dot in ("", "."))
        is_used = runs or has_settings or "lints.clippy" in manifest or self._calls.hook("clippy")
        if not manifest or not (is_used or self._calls.is_named_in_ci("clippy")):
            return []
        before, _, after = " ".join(runs[0].arguments if runs else []).partition("-- ")
        words = [word for word in before.split() if re.fullmatch(_CLIPPY_FLAGS, word)]
        if not runs and "[workspace]" in manifest:
            words.append("--workspace")
        if lints := re.findall(r"(?:-[ADW] ?|--(?:allow|deny|warn)[= ])[\w:-]+", after):
            words += ["--", *lints]
        return [" ".join(["cargo clippy", *words])]

    def _arguments(self, runs: list[Run], flags: str, options: tuple[str, ...]) -> list[str]:
        """Return the first call's known flags and options, and the paths of every call like it."""
        if not runs:
            return []
        first = runs[0].arguments
        words = [word for word in first if flags and re.fullmatch(flags, word)]
        words += shell.pick_options(first, *options)
        targets = [self._targets(run) for run in runs if _options(run) == _options(runs[0])]
        if not targets[0]:
            return words
        names = list(dict.fromkeys(name for each in targets for name in each))
        return words + (["."] if "." in names else names)

    def _targets(self, run: Run) -> list[str]:
        """Return the words that are paths to check, and not an option's value."""
        takes_path = r"-[cpmo]|--(?:.*config.*|project|package|.*exclude|ignore-.*|.*-(?:dir|file))"
        targets = []
        for before, word in zip(["", *run.arguments], run.arguments, strict=False):
            if word.startswith("-") or (
                re.fullmatch(takes_path, before) and "missing" not in before
            ):
                continue
            if _GLOB.fullmatch(word):
                is_for_shell = word.endswith((".py", ".pyi")) and "{" not in word
                targets.append(word if is_for_shell else f'"{word}"')
            elif shell.is_plain(word) and self._tree.exists(run.command.folder, word):
                targets.append(shell.quote(word))
        return targets

    def _hook_arguments(
        self, hook: dict[str, object], folder: str, flags: str, options: tuple[str, ...]
    ) -> list[str]:
        given = hook.get("args")
        arguments = list(map(str, given)) if isinstance(given, list) else []
        run = Run(shell.Command(folder, arguments), arguments)
        return self._arguments([run], flags, options) + self._calls.paths_of(hook, "files", folder)

    def _excluded(self, hook: dict[str, object], folder: str) -> list[str]:
        keys = ("exclude everywhere", "exclude")
        return [path for key in keys for path in self._calls.paths_of(hook, key, folder)]

    def _files(self, ending: str) -> list[str]:
        if ending not in self._by_ending:
            self._by_ending[ending] = self._tree.files_matching(rf"[^/\n]*{ending}")
        return self._by_ending[ending]

    def _has_ruff_settings_below(self) -> bool:
        folders = filter(paths.is_project, self._tree.folders_with("pyproject.toml"))
        return any("[tool.ruff" in self._tree.read(folder, "pyproject.toml") for folder in folders)

    def _python_sources(self, folder: str) -> list[str]:
        """Return `src`, or else the packages or the modules that lie directly in a folder."""
        source = paths.join(folder, "src")
        if any(paths.is_within(file, source) for file in self._files(r"\.py")):
            return ["src"]
        packages = [
            paths.relative(package, folder)
            for package in self._tree.folders_with("__init__.py")
            if package != ROOT and paths.folder_of(package) == folder and paths.is_project(package)
        ]
        names = self._tree.names_by_folder.get(folder, [])
        modules = ["."] if any(name.endswith(".py") for name in names) else []
        return list(filter(shell.is_plain, packages)) or modules

    def _python(self, folder: str, program: str, words: list[str]) -> str:
        """Poetry may keep the environment outside the project. Its `run` installs nothing."""
        if self._uses_poetry and self._tree.exists(folder, "poetry.lock"):
            program = f"poetry run {program}"
        return " ".join([program, *words])

    def _node(self, program: str, words: list[str]) -> str:
        if self._tree.exists(ROOT, ".pnp.cjs"):  # there is no node_modules/.bin
            program = f"yarn {program}"
        return " ".join([program, *words])

    def _depends_on(self, folder: str, package: str) -> bool:
        for each in (folder, *paths.parents(folder)):
            if re.search(rf'"{package}"\s*:', self._tree.read(each, "package.json")):
                return True
        return False

    def _has_own_typescript(self, folder: str) -> bool:
        """Tell whether tsconfig.json is for code here, and not a base for the packages below."""
        if not self._tree.exists(folder, "tsconfig.json"):
            return False
        if any(self._calls.of(parent, "(?:vue-)?tsc") for parent in paths.parents(folder)):
            members = self._tree.read(ROOT, "package.json", "pnpm-workspace.yaml")
            if re.search(r'"workspaces"|packages:', members):
                return False  # the workspace is checked as a whole
        sources = self._files(r"(?<!\.config)\.(?:[cm]?ts|tsx|vue)")
        owned = paths.group_by_owner(sources, self._tree.folders_with("package.json"))
        return bool(owned.get(folder)) and self._depends_on(folder, "typescript")

    def _typescript_settings(self, run: Run) -> str:
        for name in shell.option_values(run.arguments, "-p", "--project", "-b", "--build"):
            if shell.is_plain(name) and self._tree.exists(run.command.folder, name):
                return paths.join(ROOT, name)
        return "tsconfig.json"

    def _typescript_projects(self, folder: str, name: str) -> list[str]:
        """Return a settings file, or if it has no files of its own, those that it refers to."""
        text = self._tree.read(folder, name, f"{name}/tsconfig.json")
        if not text.strip():
            return []
        if not re.search(r'"(?:files|include)"\s*:\s*\[\s*\]', text):
            return [name]
        found = re.findall(r'"path"\s*:\s*"([\w./@-]+)"', text)
        return [paths.join(paths.folder_of(name), path) for path in found]


def _options(run: Run) -> list[str]:
    return [word for word in run.arguments if word.startswith("-")]
