"""Where the paths in a command lead."""

from __future__ import annotations

import os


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
