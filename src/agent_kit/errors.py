"""Expected failures, and what a person can do about them."""

from __future__ import annotations


class KitError(Exception):
    """An expected failure. Its message names the cause and the remedy."""


def is_disk_full(error: OSError) -> bool:
    import errno

    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def remedy_for(error: Exception) -> str:
    """Return what to do about a fault of the disk. Empty for any other error."""
    import errno

    if not isinstance(error, OSError):
        return ""
    if is_disk_full(error):
        return "The disk is full, so this was not saved. Free some space, and do it again."
    if error.errno in (errno.EROFS, errno.EPERM):
        return "The kit keeps records in git's folder. In a sandbox, ask to run this outside it."
    if isinstance(error, (IsADirectoryError, NotADirectoryError, FileExistsError)):
        return f"Something else stands at {error.filename2 or error.filename}. Move it away."
    return ""
