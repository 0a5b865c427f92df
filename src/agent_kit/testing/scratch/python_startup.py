"""Python runs this first in a copy: what it would import from the real project comes from the copy.

The kit does not import it. It is written out, with its settings at the end, for the project's own
Python, which may be as old as 3.7. It imports little, so as to shadow and slow nothing.
"""

from __future__ import annotations

import atexit
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

PLACES: dict[str, str] = {}  # the copy of each real folder, innermost first
SHARED: list[str] = []  # real folders of dependencies
LEAKS_FILE = ""
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_real_folders: dict[str, str] = {}


def _is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def _real(path: str) -> str:
    folder, name = os.path.split(path)
    if os.path.islink(path):
        return os.path.realpath(path)
    if folder not in _real_folders:
        _real_folders[folder] = os.path.realpath(folder)
    return os.path.normpath(os.path.join(_real_folders[folder], name))


def _in_copy(path: object) -> str:
    """Return the copy's place for a path to the project's real code. Empty for any other."""
    if not isinstance(path, str) or not os.path.isabs(path):
        return ""
    real = _real(path)
    for original, copy in PLACES.items():
        if _is_within(real, original):
            if original == copy or _is_installed(real, original):
                return ""
            return copy + real[len(original) :]
    return ""


def _is_installed(path: str, project: str) -> bool:
    for part in path[len(project) :].split(os.sep):
        # The second is a folder of links to the project's files, which are redirected one by one.
        if part in _PACKAGE_FOLDERS or part.startswith("__editable__."):
            return True
    folders = list(SHARED)
    if sys.base_prefix.startswith(project + os.sep):
        folders.append(sys.base_prefix)
    return any(_is_within(path, folder) for folder in folders)


class CopyFinder:
    """Asks Python's other finders, and turns an answer that is in the real project to the copy."""

    def __init__(self) -> None:
        self._searching: set[str] = set()  # another finder may ask all the others too

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self._searching:
            return None
        self._searching.add(name)
        try:
            _redirect_search_path()
            for finder in list(sys.meta_path):
                if not hasattr(finder, "find_spec"):
                    return None  # Python knows how to ask an older kind of finder
                spec = finder.find_spec(name, path, target)
                if spec:
                    return _redirect_spec(spec)
            return None
        finally:
            self._searching.discard(name)


def _redirect_spec(spec: ModuleSpec) -> ModuleSpec:
    file = _in_copy(spec.origin)
    if not file:
        folders = list(spec.submodule_search_locations or ())
        if any(map(_in_copy, folders)):
            spec.submodule_search_locations = [_in_copy(folder) or folder for folder in folders]
        return spec
    from importlib.util import spec_from_file_location

    redirected = spec_from_file_location(spec.name, file)
    if not redirected or not os.path.exists(file):
        raise ModuleNotFoundError(f"No module named {spec.name!r}", name=spec.name)
    return redirected


_checked_entries: set[str] = set()


def _redirect_search_path() -> None:
    for position, entry in enumerate(sys.path):
        if isinstance(entry, str) and entry not in _checked_entries:
            place = _in_copy(entry)
            if place:
                sys.path[position] = place
            else:
                _checked_entries.add(entry)


_finder = CopyFinder()


def redirect_imports() -> None:
    """Redirect all that is set up so far, and go before any finder that an install has added."""
    if _finder in sys.meta_path:
        sys.meta_path.remove(_finder)
    else:
        atexit.register(_record_leaks)
    sys.meta_path.insert(0, _finder)
    _redirect_search_path()
    # setuptools' finder would miss a module that only the copy has.
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            for package, folder in mapping.items():
                mapping[package] = _in_copy(folder) or folder


def share_packages(folder: str) -> None:
    """Use the packages of a real environment, from the empty one that stands for it."""
    import site

    redirect_imports()
    site.addsitedir(folder)
    redirect_imports()


def run_as_sitecustomize(own_folder: str) -> None:
    """Start redirecting, and then run the sitecustomize that this one hides, if there is one."""
    redirect_imports()
    sys.path[:] = [entry for entry in sys.path if entry != own_folder]
    if PathFinder.find_spec("sitecustomize"):
        del sys.modules["sitecustomize"]
        __import__("sitecustomize")


def _record_leaks() -> None:
    """Note the project's real files that were loaded all the same, such as by their full path."""
    files = _loaded_files()
    leaks = {_real(file) for file in files if _in_copy(file)}
    try:
        leaks.update(files & _installed_project_files())
        if leaks:
            with open(LEAKS_FILE, "ab") as record:
                record.write(b"".join(os.fsencode(file) + b"\n" for file in leaks))
    except OSError:
        return  # the copy is gone


def _loaded_files() -> set[str]:
    files = set(getattr(sys, "argv", [])[:1])
    for module in list(sys.modules.values()):
        if issubclass(type(module), type(sys)):
            # Asking a lazy module for an attribute would load it.
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str):
                files.add(file)
    return files


def _installed_project_files() -> set[str]:
    """Return the files of any plain install of the real project, which a copy cannot change."""
    files: set[str] = set()
    for folder in sys.path:
        if not str(folder).endswith(_PACKAGE_FOLDERS) or not os.path.isdir(folder):
            continue
        for name in os.listdir(folder):
            details = os.path.join(folder, name)
            if name.endswith(".dist-info") and _is_plain_install_of_project(details):
                with open(os.path.join(details, "RECORD"), encoding="utf-8") as record:
                    names = [line.partition(",")[0] for line in record]
                files.update(os.path.normpath(os.path.join(folder, name)) for name in names)
    return files


def _is_plain_install_of_project(details: str) -> bool:
    path = os.path.join(details, "direct_url.json")
    if not os.path.exists(path):
        return False
    with open(path, encoding="utf-8") as file:
        text = "".join(file.read().split())
    if '"dir_info"' not in text or '"editable":true' in text:
        return False
    from urllib.parse import unquote

    address = unquote(text.partition('"file://')[2].partition('"')[0])
    if os.name == "nt":
        address = address.lstrip("/")
    return bool(_in_copy(os.path.normpath(address)))
