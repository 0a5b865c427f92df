# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""The kit's runtime: standard library and git only, Python 3.9 or later.

It starts afresh for every hook event, so a module imports costly things only where it needs them,
and `typing` only for the type checker. `agent-starter update` replaces this folder whole; an edit
here holds updates back. Start reading at events.py.
"""


class KitError(Exception):
    """An expected failure. Its message names the cause and the remedy."""


def remedy_for(error: Exception) -> str:
    """What to do about a fault of the disk, which `agent-starter doctor` would not explain."""
    import errno

    if getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The disk is full, so this was not saved. Free some space, and do it again."
    if getattr(error, "errno", 0) in (errno.EROFS, errno.EPERM):
        return "The kit keeps records in git's folder. In a sandbox, ask to run this outside it."
    if isinstance(error, (IsADirectoryError, NotADirectoryError, FileExistsError)):
        return f"Something else stands at {error.filename2 or error.filename}. Move it away."
    return ""


def listed(names: list[str], most: int = 8) -> str:
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
