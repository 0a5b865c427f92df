"""What a folder or file that git does not track is: an install, a cache or a build's output."""

from __future__ import annotations

import os

from agent_kit import git, source
from agent_kit.guard.paths import CACHES
from agent_kit.journal import coverage
from agent_kit.testing.scratch import transfer

INSTALL_FOLDERS = (".venv", "venv", "node_modules")
_TEST_ENVIRONMENTS = (".tox", ".nox")
# These find the project by their own real path, so a link would lead back to the person's code.
_COPIED_INSTALLS = {
    *(".pnp.cjs", ".pnp.js", ".pnp.loader.mjs", ".pnp.data.json", ".yarn", ".bundle"),
    *("deps", "Pods", "bower_components", ".dart_tool"),
}
_CACHES = {
    *CACHES,
    *("coverage", "htmlcov", ".coverage", ".nyc_output", ".hypothesis", ".eslintcache"),
    *(".cache", ".turbo", ".parcel-cache", ".vite", ".angular", ".gradle", ".nx", ".zig-cache"),
    *(".pnpm-store", ".terraform", "DerivedData"),
}
_DATA_ENDINGS = (".csv", ".tsv", ".jsonl", ".txt", ".sql", ".db", ".sqlite", ".sqlite3", ".pem")


class Untracked:
    """The outermost paths in a checkout that git does not track."""

    def __init__(self, top: str) -> None:
        self.new: set[str] = set()
        self.ignored: set[str] = set()
        options = ("--ignored=matching", "--untracked-files=normal", "--ignore-submodules=all")
        listing = git.run(top, "status", "--porcelain", "-z", "--no-renames", *options)
        for row in listing.split("\0")[:-1]:
            path = os.path.normpath(os.path.join(top, row[3:]))
            if row.startswith("??"):
                self.new.add(path)
            elif row.startswith("!!"):
                self.ignored.add(path)


def is_virtual_environment(path: str) -> bool:
    return os.path.isfile(os.path.join(path, "pyvenv.cfg"))


def is_gem_folder(path: str) -> bool:
    return path.endswith(os.path.join(os.sep, "vendor", "bundle"))


def is_shared_install(path: str) -> bool:
    """Tell whether a path is a folder of installed dependencies that a copy uses where it is."""
    if not os.path.isdir(path):
        return False
    if os.path.basename(path) in INSTALL_FOLDERS or is_gem_folder(path):
        return True
    return is_virtual_environment(path) or os.path.isdir(os.path.join(path, "conda-meta"))


def is_copied_install(path: str) -> bool:
    """Tell whether a path holds installed dependencies of which a copy needs its own."""
    name = os.path.basename(path)
    if name in _COPIED_INSTALLS or name.endswith(".egg-info"):
        return True
    return name == "vendor" and os.path.isfile(os.path.join(path, "autoload.php"))


def is_cache(entry: os.DirEntry[str]) -> bool:
    """Tell whether an ignored entry is one that its tool makes again unasked."""
    if entry.name in _CACHES or (entry.name.startswith("bazel-") and entry.is_symlink()):
        return True
    if entry.name in _TEST_ENVIRONMENTS or not entry.is_dir():
        return False
    markers = ("CACHEDIR.TAG", ".rustc_info.json")
    return any(os.path.exists(os.path.join(entry.path, marker)) for marker in markers)


def may_be_built(name: str) -> bool:
    """Tell whether an ignored file could hold code. Only settings and data plainly do not."""
    for part in name.split("/"):
        if coverage.may_be_output(part) or coverage.may_be_cache(part):
            return True
    if transfer.is_settings(name):
        return False
    return source.may_be_generated(name) or not name.endswith(_DATA_ENDINGS)
