"""When a template was made, which orders two builds that have the same version number.

The build hook imports this with nothing installed, so it needs only the standard library.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from agent_starter import git, layout

# Beside copier.yml, in an sdist and in a wheel.
STAMP_FILE = "build-stamp.json"


@dataclass(frozen=True)
class Stamp:
    time: int  # in seconds since 1970
    commit: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.time, int) or not isinstance(self.commit, str):
            raise TypeError("a value has the wrong type")

    def dump(self) -> bytes:
        return json.dumps(asdict(self)).encode() + b"\n"


def read(folder: Path) -> Stamp | None:
    """Return the stamp of the template in a folder: its build's, or else git's."""
    try:
        return Stamp(**json.loads((folder / STAMP_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return _ask_git(folder)


def for_build(folder: Path) -> Stamp:
    """Return the stamp that a package built from this folder carries."""
    return read(folder) or Stamp(_newest_change(folder))


def _ask_git(folder: Path) -> Stamp | None:
    if not (folder / ".git").exists():
        return None
    head = git.ask(folder, "rev-list", "--timestamp", "--max-count=1", "HEAD", "--")
    if not head:
        return None
    seconds, commit = head.split()
    status = ("--no-optional-locks", "status", "--porcelain", "--untracked-files=all")
    if git.ask(folder, *status, "--", "template", "copier.yml"):
        # A deleted file has no time, and an edit is never older than the commit under it.
        return Stamp(max(_newest_change(folder), int(seconds)), commit)
    return Stamp(int(seconds), commit)


def _newest_change(folder: Path) -> int:
    times = []
    for path in [folder / "copier.yml", *(folder / "template").rglob("*")]:
        if path.is_file() and layout.CACHES.isdisjoint(path.relative_to(folder).parts):
            times.append(int(path.stat().st_mtime))
    return max(times, default=0)
