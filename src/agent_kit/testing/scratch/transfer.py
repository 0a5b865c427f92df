"""Put one file or link into a copy."""

from __future__ import annotations

import os
import shutil
import stat
import subprocess
import sys

from agent_kit.files import read_bytes, write_bytes
from agent_kit.testing.scratch.places import Places

LONG_AGO = 10**9  # a build makes a file of this age again
_MAX_TEXT = 5_000_000
_SETTINGS_ENDINGS = (
    *(".ini", ".cfg", ".conf", ".toml", ".yaml", ".yml", ".json", ".xml", ".properties"),
    *("rc", "settings.py"),
)


def is_env_file(path: str) -> bool:
    name = os.path.basename(path)
    return name.startswith(".env") or name.endswith(".env")


def is_settings(path: str) -> bool:
    return path.endswith(_SETTINGS_ENDINGS) or is_env_file(path)


def copy_file(original: str, destination: str, places: Places | None = None) -> None:
    """Copy a file with its mode and time. With `places`, paths in its text lead to the copy."""
    status = os.stat(original)
    mode = stat.S_IMODE(status.st_mode)
    if status.st_size > _MAX_TEXT:
        shutil.copyfile(original, destination)
    else:
        with open(original, "rb", buffering=0) as file:
            content = file.readall()
        if places:
            content = _redirect(destination, content, places)
        with open(destination, "xb") as copy:  # never through a link that is there
            copy.write(content)
    os.chmod(destination, mode)
    os.utime(destination, ns=(status.st_atime_ns, status.st_mtime_ns))


def redirect_file(path: str, places: Places) -> None:
    """Turn the paths in a file of the copy, which is not a link, to lead to the copy."""
    status = os.lstat(path)
    if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_TEXT:
        return
    content = read_bytes(path) or b""
    redirected = _redirect(path, content, places)
    if redirected != content:
        write_bytes(path, redirected, stat.S_IMODE(status.st_mode))


def _redirect(path: str, content: bytes, places: Places) -> bytes:
    if is_env_file(path) and b"\0" not in content:
        return os.fsencode(places.redirect(os.fsdecode(content)))
    return places.redirect_content(content)


def link(target: str, link_path: str) -> None:
    """Make a symlink. Few Windows users may, so there a folder gets a junction, a file a copy."""
    try:
        os.symlink(target, link_path, os.path.isdir(target))
    except FileExistsError:
        raise
    except OSError:
        if not os.path.isdir(target):
            shutil.copy(target, link_path)
        elif sys.platform == "win32":
            paths = f'"{os.path.normpath(link_path)}" "{os.path.normpath(target)}"'
            subprocess.run(f"mklink /J {paths}", shell=True, capture_output=True, check=True)
        else:
            raise


def link_entries(original: str, copy: str, depth: int = 0) -> None:
    """Make a folder of links to another's entries, so that what is added to it stays in the copy.

    Folders are made, and not linked, for `depth` more levels.
    """
    os.makedirs(copy, exist_ok=True)
    for entry in list(os.scandir(original)):
        path = os.path.join(copy, entry.name)
        if depth and entry.is_dir():
            link_entries(entry.path, path, depth - 1)
        elif not os.path.lexists(path):
            link(entry.path, path)


def is_link(entry: os.DirEntry[str]) -> bool:
    """Tell whether an entry is a symlink, or on Windows a junction."""
    if sys.platform == "win32":
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return entry.is_symlink() or tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return entry.is_symlink()
