"""Paths as PowerShell takes them."""

from __future__ import annotations

import os
import re

from agent_kit.project import absolute
from agent_kit.shell import UNKNOWN


def with_forward_slashes(name: str) -> str:
    """Return the name with / for \\, on any system. Where there are no drives, C:/ is the root."""
    name = name.replace("\\", "/")
    if os.name == "nt":
        return name
    return re.sub("^[A-Za-z]:/", "/", name)


def absolute_path(name: str, cwd: str) -> str:
    """Return an absolute path, or UNKNOWN. Env:, HKCU: and the like hold no files."""
    if not name or name.startswith(UNKNOWN) or re.match(r"\w\w+:", name):
        return UNKNOWN
    name = with_forward_slashes(name)
    if name == "~" or name.startswith("~/"):
        name = os.path.expanduser("~") + name[1:]
    return with_forward_slashes(absolute(cwd, name))
