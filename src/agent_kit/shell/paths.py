"""Where the paths in a command lead."""

from __future__ import annotations

import os


def absolute(cwd: str, name: str) -> str:
    """Join a name to a folder. On Windows, Git Bash writes C:/repo as /c/repo."""
    if os.sep != "/":
        start = name[:6].replace(os.sep, "/")
        drive = start[1:2]
        if start[:1] == "/" and drive.isalpha() and start[2:3] in ("", "/"):
            name = f"{drive.upper()}:/{name[3:]}"
        elif start[:4] in ("//?/", "//./") and start.endswith(":"):  # the form for long paths
            name = name[4:]
    return os.path.join(cwd, name)


def spellings(path: str, follow: bool = True) -> list[str]:
    """Return where a path really leads, and the path as written: either may be the guarded name."""
    folder, name = os.path.split(path)
    if follow or name in ("", ".", ".."):
        real_path = os.path.realpath(path)
    else:
        real_path = os.path.join(os.path.realpath(folder), name)
    if ".." in path.replace(os.sep, "/").split("/"):
        return [real_path]
    return [real_path, os.path.normpath(path)]
