"""Share a project's Node packages with a copy, whose own packages lead to the copy's code."""

from __future__ import annotations

import json
import os
import re

from agent_kit.files import read_text, write_bytes
from agent_kit.project import folder_and_parents, is_within
from agent_kit.testing.scratch import transfer
from agent_kit.testing.scratch.places import Places

PNP_FILES = (".pnp.cjs", ".pnp.js", ".pnp.data.json")
_STORES = (".pnpm", ".bun")  # each entry has a node_modules with one package and links to others
_HIDDEN_PACKAGES = (".store", ".deno")
_WRITTEN_BY_BUILDS = (".prisma", "@prisma/client")  # the client is made from the project's schema
_DEPENDENCY_KEYS = ("dependencies", "peerDependencies", "optionalDependencies")
_PNP_LOCATION = r'("packageLocation": ?")([^"]+)'
_PNP_VIRTUAL = r"(.*)/(__virtual__/[^/]+)/(\d+)/(.*)"


class NodeModules:
    """Real node_modules folders, of which a copy gets folders of links.

    Node looks for what a package needs from its real path. So a package that needs one of the
    project's own is copied, and not linked.
    """

    def __init__(self, folders: list[str], places: Places) -> None:
        self._places = places
        self._packages: dict[str, str] = {}  # the name of each real folder
        self._injected: dict[str, str] = {}  # pnpm's copies of the project's own, and their source
        self.own_names: set[str] = set()
        for folder in folders:
            self._survey(folder)
        self._copied = self._dependents()
        for package, name in self._packages.items():
            if name in _WRITTEN_BY_BUILDS:
                self._copied.add(package)
        self._holding_copies = set()
        for package in self._copied:
            self._holding_copies.update(folder_and_parents(package))

    def _survey(self, folder: str) -> None:
        for name, entry in _entries(folder).items():
            if name in _STORES:
                self._survey_store(entry.path)
            elif name.startswith(".") and name not in _WRITTEN_BY_BUILDS:
                continue
            elif not transfer.is_link(entry):
                self._packages[entry.path] = name
            elif self._own_place(os.path.realpath(entry.path)):
                self.own_names.add(name)

    def _survey_store(self, store: str) -> None:
        workspace = os.path.dirname(os.path.dirname(store))
        for unit in os.listdir(store):
            source = _injected_source(workspace, unit)
            for name, entry in _entries(os.path.join(store, unit, "node_modules")).items():
                if transfer.is_link(entry) or not entry.is_dir():
                    continue
                if source and self._own_place(source) and not name.startswith("."):
                    self._injected[entry.path] = source
                    self.own_names.add(name)
                else:
                    self._packages[entry.path] = name

    def _dependents(self) -> set[str]:
        """Return the folders of the packages that need one of the project's own, at any remove."""
        dependents: set[str] = set()
        if not self.own_names:
            return dependents
        needs = {folder: _dependencies(folder) for folder in self._packages}
        names = self.own_names
        while names:
            folders = {folder for folder in needs if needs[folder] & names} - dependents
            dependents |= folders
            names = {self._packages[folder] for folder in folders}
        return dependents

    def _own_place(self, path: str) -> str:
        """Return the place in the copy of one of the project's own files. Empty for any other."""
        place = self._places.in_copy(path)
        if "node_modules" in place[len(self._places.top) :].split(os.sep):
            return ""
        return place

    def _destination(self, path: str) -> str:
        """Return where a link to a real path has to lead."""
        if self._injected or self._copied:
            for folder in folder_and_parents(path):
                if folder in self._injected:
                    return self._own_place(self._injected[folder]) + path[len(folder) :]
                if folder in self._copied:
                    return self._places.in_copy(path) or path
        return self._own_place(path) or path

    def share(self, original: str, copy: str) -> None:
        os.makedirs(copy, exist_ok=True)
        for entry in list(os.scandir(original)):
            path = os.path.join(copy, entry.name)
            if _is_tools_state(entry):
                continue
            if transfer.is_link(entry):
                transfer.link(self._destination(os.path.realpath(entry.path)), path)
            elif entry.is_file():  # a package manager's notes, or a script that starts a program
                transfer.copy_file(entry.path, path, self._places)
            elif entry.path in self._copied:
                self._copy_package(entry.path, path)
            elif _is_grouping(entry.name) or entry.path in self._holding_copies:
                self.share(entry.path, path)
            else:
                transfer.link(self._destination(entry.path), path)

    def _copy_package(self, original: str, copy: str) -> None:
        os.mkdir(copy)
        for entry in list(os.scandir(original)):
            path = os.path.join(copy, entry.name)
            if transfer.is_link(entry):
                transfer.link(self._destination(os.path.realpath(entry.path)), path)
            elif entry.name == "node_modules":
                self.share(entry.path, path)
            elif entry.is_dir():
                self._copy_package(entry.path, path)
            elif entry.is_file():
                transfer.copy_file(entry.path, path)


def _is_tools_state(entry: os.DirEntry[str]) -> bool:
    """Tell whether an entry is a folder such as .cache, which its tool makes again."""
    if entry.name in (".bin", *_STORES, *_HIDDEN_PACKAGES, *_WRITTEN_BY_BUILDS):
        return False
    return entry.name.startswith(".") and entry.is_dir()


def _is_grouping(name: str) -> bool:
    is_scope = name.startswith("@") and name.count("@") == 1
    return is_scope or name in (".bin", "node_modules", *_STORES)


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    """Return what a node_modules folder holds by name, with a scope's packages one by one."""
    entries: dict[str, os.DirEntry[str]] = {}
    if not os.path.isdir(folder):
        return entries
    for entry in list(os.scandir(folder)):
        if entry.name.startswith("@") and entry.is_dir() and not transfer.is_link(entry):
            for package in list(os.scandir(entry.path)):
                entries[f"{entry.name}/{package.name}"] = package
        else:
            entries[entry.name] = entry
    return entries


def _dependencies(package: str) -> set[str]:
    try:
        manifest = json.loads(read_text(os.path.join(package, "package.json")))
        return {name for key in _DEPENDENCY_KEYS for name in manifest.get(key) or ()}
    except (ValueError, AttributeError, TypeError):
        return set()


def _injected_source(workspace: str, unit: str) -> str:
    """Return the folder that an entry such as tax@file+packages+tax_react@18 is a copy of."""
    _, _, spelling = unit.partition("file+")
    while spelling:
        folder = os.path.normpath(os.path.join(workspace, *spelling.split("+")))
        if os.path.isfile(os.path.join(folder, "package.json")):
            return folder
        spelling = spelling.rpartition("_")[0]
    return ""


def repoint_pnp_file(path: str, original: str, real_top: str) -> None:
    """Correct the relative paths by which Yarn's Plug'n'Play finds packages outside the project."""

    def outside(base: str, rest: str) -> str:
        """Return the path from `base` in the copy, if `rest` leads out of the real project."""
        target = os.path.normpath(os.path.join(os.path.dirname(original), base, rest))
        if is_within(target, real_top):
            return ""
        relative = os.path.relpath(target, os.path.join(os.path.dirname(path), base))
        return relative.replace(os.sep, "/") + "/"

    def replace(match: re.Match[str]) -> str:
        key, location = match.groups()
        virtual = re.fullmatch(_PNP_VIRTUAL, location)
        if not virtual:
            return key + (outside(".", location) or location)
        # Such a path gives the number of steps upward in place of the steps.
        base, name, steps, rest = virtual.groups()
        if relative := outside(base, "../" * int(steps) + rest):
            return f"{key}{base}/{name}/{relative.count('../')}/{relative.replace('../', '')}"
        return match[0]

    text = re.sub(_PNP_LOCATION, replace, read_text(path, -1))
    write_bytes(path, text.encode(), 0o755)
