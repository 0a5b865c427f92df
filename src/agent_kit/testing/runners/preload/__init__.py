"""Reach the runners that a command starts, however deep in scripts, workspaces or tox.

The project's command runs as it is. A variable makes each Python, Node or Ruby process load one
of the scripts here. If the process is a test runner, the script sets its options, notes that it
started, and takes itself out of the environment, so that the tests see nothing of it.
"""

from __future__ import annotations

import glob
import importlib.util
import json
import os
import re
import shutil

from agent_kit.files import read_text
from agent_kit.testing.runners.protocol import Wanted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.abc import ResourceLoader
    from typing import Any

    __loader__: ResourceLoader

_PYTEST_PLUGIN = "agent_kit_pytest_plugin"
_TOX_FILES = ("tox.ini", "setup.cfg", "pyproject.toml")
_TOX_INI_SETTING = r"(?m)^\[testenv\]\s(?:(?!\[).*\n)*?(pass_?env)\b"
_TOX_TOML_SETTINGS = ("env_run_base.pass_env", "tool.tox.env_run_base.pass_env")


class Plan:
    """What the scripts ask of each runner."""

    def __init__(self, root: str, goes_past_failures: bool) -> None:
        self.root = root
        self.goes_past_failures = goes_past_failures  # runners exit with 0, so `&&` goes on
        self.wanted: Wanted | None = None
        self.changed_files: list[str] | None = None  # for runners that find related tests

    def is_narrowed(self) -> bool:
        return bool(self.wanted or self.changed_files)

    def names_by_path(self) -> dict[str, list[str]] | None:
        """Return the wanted tests by their file's real path, or None if every test has to run."""
        names_by_file = self.wanted.names_by_file() if self.wanted else None
        if names_by_file is None:
            return None
        return {self._real_path(file): names for file, names in names_by_file.items()}

    def to_json(self) -> str:
        changed_paths = [self._real_path(file) for file in self.changed_files or ()]
        return json.dumps(
            {
                "wanted": self.names_by_path(),
                "changed": changed_paths,
                "goesPastFailures": self.goes_past_failures,
            }
        )

    def _real_path(self, file: str) -> str:
        return os.path.realpath(os.path.join(self.root, file))


class StartedRunner:
    """A runner's process, as its script noted it."""

    def __init__(self, note_path: str) -> None:
        note = json.loads(read_text(note_path))
        self.name: str = note["name"]
        self.cwd: str = note["cwd"]
        self.base_folder: str = note.get("base", "")
        self.status: int | None = note.get("status")  # None if the script did not see it end
        self.report_path = note_path.removesuffix(".started") + ".report"


class Preloads:
    """The scripts of one run, in a scratch folder."""

    def __init__(self, folder: str, plan: Plan, languages: set[str]) -> None:
        self.folder = folder.replace(os.sep, "/")
        self.plan = plan
        self.languages = languages or {"python", "javascript", "ruby"}

    def adapt_command(self, command: str) -> str:
        """Return the command with the plugin's folder kept on any PYTHONPATH that it sets."""
        if "python" not in self.languages or not re.fullmatch(r"[\w./-]+", self.folder):
            return command
        return re.sub(r"(?<!\S)PYTHONPATH=(?=\S)", rf"\g<0>{self.folder}/python:", command)

    def install(self, inherited: dict[str, str]) -> dict[str, str]:
        """Write the scripts, and return the variables that make them load."""
        env = dict(inherited)
        self._write("plan.json", self.plan.to_json())
        if "python" in self.languages:
            self._install_for_pytest(env)
        if "javascript" in self.languages:
            self._install_for_node(env)
        if "ruby" in self.languages:
            self._install_for_ruby(env)
        return env

    def started_runners(self) -> list[StartedRunner]:
        paths = glob.glob(f"{glob.escape(self.folder)}/*.started")
        return [StartedRunner(path) for path in sorted(paths) if os.path.getsize(path)]

    def _install_for_pytest(self, env: dict[str, str]) -> None:
        # As an entry point, not with -p: where PYTHONPATH is replaced, pytest still starts.
        self._write(f"python/{_PYTEST_PLUGIN}.py", _module_text("pytest_plugin"))
        metadata = f"python/{_PYTEST_PLUGIN}-1.dist-info"
        self._write(f"{metadata}/METADATA", f"Name: {_PYTEST_PLUGIN}\nVersion: 1\n")
        self._write(f"{metadata}/entry_points.txt", f"[pytest11]\nagent_kit = {_PYTEST_PLUGIN}\n")
        _append(env, "PYTHONPATH", os.pathsep, f"{self.folder}/python")
        # tox passes on only the variables that it is told to.
        for setting in (self._tox_ini_setting(env), *_TOX_TOML_SETTINGS):
            for variable in ("CI", "PYTHONPATH", "PYTEST_ADDOPTS"):
                _append(env, "TOX_OVERRIDE", ";", f"{setting}+={variable}")

    def _tox_ini_setting(self, env: dict[str, str]) -> str:
        """Return the setting as it is spelled already. The other spelling would replace it."""
        root = glob.escape(self.plan.root)
        for name in _TOX_FILES:
            for path in glob.glob(f"{root}/{name}") or glob.glob(f"{root}/*/{name}"):
                if setting := re.search(_TOX_INI_SETTING, read_text(path)):
                    return f"testenv.{setting[1]}"
        if "testenv.passenv" in env.get("TOX_OVERRIDE", ""):
            return "testenv.passenv"
        return "testenv.pass_env"

    def _install_for_node(self, env: dict[str, str]) -> None:
        if not shutil.which("node", path=env.get("PATH")):
            return
        self._write("node.cjs", _script("node.js"))
        self._write("node_runners.cjs", _script("node_runners.js"))
        self._write("mocha_reporter.cjs", _script("mocha_reporter.js"))
        self._write("node_test.cjs", "")
        self._write("node_reporter.mjs", _script("node_reporter.js"))
        _append(env, "NODE_OPTIONS", " ", f'--require "{self.folder}/node.cjs"')
        os.chmod(self._write("bin/node", _script("node.sh")), 0o700)
        if os.access(f"{self.folder}/bin/node", os.X_OK):  # the folder may be mounted noexec
            env["PATH"] = os.pathsep.join([f"{self.folder}/bin", env.get("PATH", os.defpath)])

    def _install_for_ruby(self, env: dict[str, str]) -> None:
        path = self._write("ruby/agent_kit_preload.rb", _script("ruby.rb"))
        names_by_path = self.plan.names_by_path()
        if names_by_path is not None:  # not as JSON, which would load a library into the tests
            rows = ["\x1f".join([file, *names]) for file, names in names_by_path.items()]
            self._write("ruby/wanted", "\x1e".join(rows))
        if " " in path:  # RUBYOPT has no quotes
            _append(env, "RUBYLIB", os.pathsep, os.path.dirname(path))
            path = os.path.basename(path)
        _append(env, "RUBYOPT", " ", f"-r{path}")

    def _write(self, name: str, text: str) -> str:
        path = f"{self.folder}/{name}"
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8", newline="\n") as file:
            file.write(text)
        return path


def _script(name: str) -> str:
    return __loader__.get_data(f"{os.path.dirname(__file__)}/{name}").decode()


def _module_text(name: str) -> str:
    """Return a module's source without importing it. The bundle's data files leave modules out."""
    module = f"{__name__}.{name}"
    spec: Any = importlib.util.find_spec(module)
    return str(spec.loader.get_source(module))


def _append(env: dict[str, str], name: str, separator: str, value: str) -> None:
    if env.get(name):
        value = env[name] + separator + value
    env[name] = value
