"""A pytest plugin, which runs in the project's Python. The kit itself never imports it."""

from __future__ import annotations

import json
import os
import re
import shutil
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PLUGIN_FOLDER = os.path.dirname(os.path.abspath(__file__))
_FOLDER = os.path.dirname(_PLUGIN_FOLDER)
_RUN = os.path.join(_FOLDER, f"{time.time():.6f}-{os.getpid()}")
_TESTS_FAILED = 1
_NO_TESTS = 5

# However the project set them, no option may stop early, leave tests out or write a snapshot.
_FORCED_OPTIONS = {
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "stepwise": False,
    "stepwise_skip": False,
    "stepwise_reset": False,
    "lf": False,
    "looponfail": False,
    "usepdb": False,
    "testmon": False,
    "testmon_forceselect": False,
    "testmon_nocollect": False,
    "no-testmon": True,
    "picked": None,
    "update_snapshots": False,
    "snapshot_update": False,
    "force_regen": False,
    "regen_all": False,
}

with open(os.path.join(_FOLDER, "plan.json"), encoding="utf-8") as _file:
    _PLAN = json.load(_file)


def pytest_cmdline_main(config: Any) -> None:
    """Set the options, before any plugin is configured from them."""
    options = config.option
    for name, value in _FORCED_OPTIONS.items():
        if hasattr(options, name):
            setattr(options, name, value)
    if options.tbstyle not in ("auto", "long", "short"):  # the others show no frames
        options.tbstyle = "auto"
    if _is_worker(config) or not hasattr(options, "xmlpath") or os.path.exists(f"{_RUN}.started"):
        return
    # The project's own report stays where it is, since a later step may read it.
    if not options.xmlpath or os.path.basename(_FOLDER) in options.xmlpath:
        options.xmlpath = f"{_RUN}.report"
    config.agent_kit_cwd = os.getcwd()
    _note(config, None)
    _leave_environment()


def pytest_collection(session: Any) -> None:
    """Keep pytest from importing test files that are not wanted."""
    if _PLAN["wanted"] is None:
        return
    plugins = session.config.pluginmanager
    # Its argument was `path` before pytest 7, and a hook may name only what exists.
    # Not `config.hook`: in pytest 7 that wraps this hook in a plain function.
    if "collection_path" in plugins.hook.pytest_ignore_collect.spec.argnames:
        plugins.register(_FileFilter())


class _FileFilter:
    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        path = os.path.realpath(collection_path)
        if os.path.isdir(path) or path in _PLAN["wanted"] or path.endswith("__init__.py"):
            return None  # the project's own settings decide
        return True


def pytest_collection_modifyitems(items: list[Any]) -> None:
    if _PLAN["wanted"] is None:
        return
    present = {(_path_of(item), _name_of(item)) for item in items}
    # A parameter's id may be spelled otherwise in the report, or be new, so all of them run.
    prefixes_by_path = {}
    for path, names in _PLAN["wanted"].items():
        absent = [name.partition("[")[0] for name in names if (path, name) not in present]
        prefixes_by_path[path] = tuple(name + mark for name in absent for mark in ("[", "::"))
    kept = []
    for item in items:
        path = _path_of(item)
        names = _PLAN["wanted"].get(path)
        if names is None:
            continue
        name = _name_of(item)
        if not names or name in names or f"{name}[".startswith(prefixes_by_path[path]):
            kept.append(item)
    items[:] = kept


def pytest_sessionfinish(session: Any) -> None:
    if not hasattr(session.config, "agent_kit_cwd"):
        return
    if session.exitstatus == _NO_TESTS and _PLAN["wanted"] is not None:
        session.exitstatus = 0  # a later step may have them
    _note(session.config, int(session.exitstatus))
    if session.exitstatus == _TESTS_FAILED and _PLAN["goesPastFailures"]:
        session.exitstatus = 0


def pytest_unconfigure(config: Any) -> None:
    if not hasattr(config, "agent_kit_cwd") or os.path.exists(f"{_RUN}.report"):
        return
    with open(f"{_RUN}.started", encoding="utf-8") as note:
        has_ended = json.load(note)["status"] is not None
    report = os.path.join(config.agent_kit_cwd, os.path.expandvars(config.option.xmlpath))
    if has_ended and os.path.exists(report):
        shutil.copyfile(report, f"{_RUN}.report")


def _is_worker(config: Any) -> bool:
    return hasattr(config, "workerinput")


def _path_of(item: Any) -> str:
    return os.path.realpath(str(getattr(item, "path", None) or item.fspath))


def _name_of(item: Any) -> str:
    return str(item.nodeid.partition("::")[2])


def _note(config: Any, status: int | None) -> None:
    base = str(getattr(config, "rootpath", None) or config.rootdir)
    note = {"name": "pytest", "cwd": config.agent_kit_cwd, "base": base, "status": status}
    with open(f"{_RUN}.started", "w", encoding="utf-8") as file:
        json.dump(note, file)


def _leave_environment() -> None:
    """Keep the kit out of any pytest that a test starts."""
    folders = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
    kept = [folder for folder in folders if os.path.abspath(folder) != _PLUGIN_FOLDER]
    if kept:
        os.environ["PYTHONPATH"] = os.pathsep.join(kept)
    if options := os.environ.get("PYTEST_ADDOPTS"):
        name = re.escape(os.path.basename(_FOLDER))
        os.environ["PYTEST_ADDOPTS"] = re.sub(rf"'?--junitxml=[^']*{name}.*", "", options)
