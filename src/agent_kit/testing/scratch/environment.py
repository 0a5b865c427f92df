"""Run commands in a copy with the person's installs, so that they load only the copy's code."""

from __future__ import annotations

import os
import re

from agent_kit.files import write_bytes
from agent_kit.project import Project, folder_and_parents, is_within
from agent_kit.testing import process
from agent_kit.testing.runners import registry
from agent_kit.testing.scratch import additions, kinds, node, repository, transfer, virtualenvs
from agent_kit.testing.scratch.filling import Filling
from agent_kit.testing.scratch.places import Places
from agent_kit.testing.scratch.startup import Startup
from agent_kit.testing.suite import Suite

_DROPPED_VARIABLES = (
    # With one of these, git would act on the real repository from any folder.
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"),
    "PYTHONPYCACHEPREFIX",  # a move would not find the stale bytecode there
)
# No tool may install the copy into a place that the two share.
_NO_INSTALLS = {
    "UV_NO_SYNC": "1",
    "PIP_REQUIRE_VIRTUALENV": "1",
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    "PIPENV_VENV_IN_PROJECT": "1",
    "pnpm_config_verify_deps_before_run": "false",
}
_GEM_DEPTH = 3  # vendor/bundle/ruby/VERSION/gems


class Environment:
    """What commands in one copy run with. It keeps its own files in `folder`."""

    def __init__(self, project: Project, places: Places, folder: str) -> None:
        self._projects = additions.with_main_checkout(project)
        self._places = places
        self._folder = folder
        self._stand_ins: dict[str, str] = {}  # by real Python environment
        self._kept_elsewhere: dict[str, str] = {}  # real Python environments, by suite's folder
        self._hatch_folders: set[str] = set()
        self.startup = Startup(places, os.path.join(folder, "startup"))
        self.has_workspace_links = False

    def share_installs(self, filling: Filling) -> None:
        """Give the copy the installs that were found for it."""
        places = self._places
        installs = filling.installs
        places.shared += installs.values()
        folders = [real for copy, real in installs.items() if copy.endswith("node_modules")]
        node_modules = node.NodeModules(folders, places)
        self.has_workspace_links = bool(node_modules.own_names)
        for copy, real in installs.items():
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            if kinds.is_virtual_environment(real):
                self._make_stand_in(real, copy)
            elif real in folders:
                node_modules.share(real, copy)
            elif kinds.is_gem_folder(real):
                transfer.link_entries(real, copy, _GEM_DEPTH)
            else:
                transfer.link(real, copy)
                repository.exclude(places.top, [copy])
                continue
            write_bytes(os.path.join(copy, ".gitignore"), b"*\n", 0o666)

    def stand_in(self, real: str) -> str:
        """Return the Python environment that stands for a real one, which is made if need be."""
        real = os.path.realpath(real)
        if real not in self._stand_ins:
            number = str(len(self._stand_ins))
            name = os.path.basename(real)
            self._make_stand_in(real, os.path.join(self._folder, "environments", number, name))
        return self._stand_ins[real]

    def _make_stand_in(self, real: str, copy: str) -> None:
        self._stand_ins[real] = copy
        self._places.note(real, copy)
        if real not in self._places.shared:
            self._places.shared.append(real)
        virtualenvs.stand_in(real, copy, self._places, self.startup)

    def suite(self, command: str, folder: str) -> Suite:
        """Return a command that is ready to run in a folder of the copy."""
        for real in _active_environments():
            if not is_within(real, self._places.top):
                self.stand_in(real)
        root = os.path.normpath(os.path.join(self._places.root, folder))
        suite = Suite(self._places.redirect(command), root)
        self.redirect(suite, folder)
        return suite

    def redirect(self, suite: Suite, folder: str) -> None:
        """Change a suite's variables so that nothing leads to the real code."""
        env = suite.env
        for name, value in list(env.items()):
            if name in _DROPPED_VARIABLES:
                del env[name]
            elif name == "PATH":
                env[name] = self._redirect_search_path(value)
            else:
                env[name] = self._places.redirect(value)
        env.update(_NO_INSTALLS)
        for runner in registry.RUNNERS:
            env.update(runner.variables_for_copy(suite.root))
        if folder not in self._kept_elsewhere:
            self._kept_elsewhere[folder] = virtualenvs.kept_elsewhere(self._real_folders(folder))
        if real := self._kept_elsewhere[folder]:
            env["VIRTUAL_ENV"] = self.stand_in(real)
        if re.search(r"\bhatch\b", suite.command):
            self._share_hatch_environments(suite, folder)
        self.startup.add_for_python(env)
        if self.has_workspace_links:
            self.startup.add_for_node(env)

    def _redirect_search_path(self, value: str) -> str:
        """Put the real folders last, for programs that are installed in the project."""
        real_folders = value.split(os.pathsep)
        folders = [self._places.redirect(folder) for folder in real_folders]
        return os.pathsep.join(dict.fromkeys(folders + real_folders))

    def _real_folders(self, folder: str) -> list[str]:
        """List a suite's real folder and those above it, here and then in the main checkout."""
        folders = []
        for project in self._projects:
            parents = folder_and_parents(os.path.normpath(project.path(folder)))
            folders += [parent for parent in parents if is_within(parent, project.root)]
        return folders

    def _share_hatch_environments(self, suite: Suite, folder: str) -> None:
        """Put stand-ins where Hatch will look. It has several environments for one project."""
        suite.env["HATCH_DATA_DIR"] = os.path.join(self._folder, "hatch")
        if folder in self._hatch_folders:
            return
        self._hatch_folders.add(folder)
        question = ["hatch", "env", "find"]
        wanted = virtualenvs.ask_for_path(question, suite.root, suite.env)
        if not is_within(wanted, suite.env["HATCH_DATA_DIR"]):
            return
        for project in self._projects:
            root = os.path.normpath(project.path(folder))
            default = virtualenvs.ask_for_path(question, root, process.environment(root))
            if not os.path.isdir(os.path.dirname(default)):
                continue
            for entry in list(os.scandir(os.path.dirname(default))):
                copy = os.path.join(os.path.dirname(wanted), entry.name)
                if entry.path == default:
                    copy = wanted
                if kinds.is_virtual_environment(entry.path) and not os.path.exists(copy):
                    self._make_stand_in(entry.path, copy)


def _active_environments() -> list[str]:
    """List the Python environments that the person's variables name."""
    folders = [os.environ.get(name, "") for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")]
    folders += map(os.path.dirname, os.environ.get("PATH", "").split(os.pathsep))
    folders = [folder for folder in folders if os.path.isabs(folder)]
    return [os.path.realpath(folder) for folder in folders if kinds.is_virtual_environment(folder)]


def repoint_pnp_files(filling: Filling, paths: list[str]) -> list[str]:
    """Correct those of the copy's files that are Yarn's maps of packages, and return them."""
    real_top = filling.project.top()
    maps = [path for path in paths if os.path.basename(path) in node.PNP_FILES]
    for path in maps:
        node.repoint_pnp_file(path, real_top + path[len(filling.places.top) :], real_top)
    return maps
