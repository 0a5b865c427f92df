"""How the whole working tree stood at one moment. Only the latest checkpoint is stored."""

from __future__ import annotations

import marshal

from agent_kit.files import read_bytes, write_bytes
from agent_kit.journal import copies, records, repository
from agent_kit.journal.committed import Committed
from agent_kit.journal.coverage import parents
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from agent_kit.guard.paths import Scope
    from agent_kit.journal.records import Record, Records
    from agent_kit.journal.repository import GitState

    Owner = Literal["agent", "other"]  # "other" if anyone but the agent had a hand in it

FORMAT = 2

# The bytes that were decoded last, and their checkpoint. One hook may load it several times.
_last_loaded: dict[bytes, Checkpoint] = {}


class Checkpoint:
    def __init__(self, project: Project, scope: Scope) -> None:
        self.project = project
        self.committed = Committed(project)
        self.scope = scope
        self.git: GitState = repository.nothing_known()
        self.surveyed_at = 0.0  # when `committed` was listed, or brought up to a new HEAD
        self.is_watched_by_git = False  # whether the committed files are too many to look at
        # The committed files that are looked at one by one: those that may have changed since, or
        # all of them if they are few. `files` has them, unless they are gone.
        self.touched: set[str] = set()
        self.files: Records = {}  # all other covered files, links and folders; the root is ""
        self.skipped: set[str] = set()  # what is there but not covered; a folder stands for all
        self.ignored: set[str] = set()  # those of `files` that git ignores
        self.owners: dict[str, Owner] = {}  # of each file that has uncommitted work
        self.earlier_bytes = 0  # at most this much is kept of earlier versions
        self.pruned_at = 0.0
        self.is_guarded_only = False  # true of what the released kit stored

    def get(self, name: str) -> Record | None:
        if name in self.files or name in self.touched:
            return self.files.get(name)
        return self.committed.get(name)

    def lacks_copy(self, name: str) -> bool:
        record = self.get(name)
        return record is not None and records.is_file(record) and not record[records.CONTENT]

    def has_looked_at(self, name: str) -> bool:
        """Tell whether a path that has no record was really absent."""
        return self.skipped.isdisjoint([name, *parents(name)])

    def copy(self) -> Checkpoint:
        twin = Checkpoint(self.project, self.scope)
        for field, value in vars(self).items():
            if isinstance(value, (dict, set)):
                value = value.copy()
            setattr(twin, field, value)
        return twin

    def save(self) -> None:
        # marshal reads 100,000 records several times faster than JSON.
        committed = (self.committed.key, self.committed.corrections)
        stored = {**vars(self), "project": FORMAT, "committed": committed}
        write_bytes(_path(self.project), marshal.dumps(stored, 4))


def load(project: Project) -> Checkpoint | None:
    """Return the last checkpoint, or None if it is missing or damaged. Change only a copy."""
    data = read_bytes(_path(project), wait=True) or b""
    checkpoint = _last_loaded.get(data)
    if not checkpoint or checkpoint.project is not project:
        checkpoint = _decode(project, data)
    if not checkpoint or not checkpoint.committed.is_stored():
        return None
    _last_loaded.clear()
    _last_loaded[data] = checkpoint
    return checkpoint


def _decode(project: Project, data: bytes) -> Checkpoint | None:
    try:
        stored = marshal.loads(data)
        checkpoint = Checkpoint(project, stored["scope"])
        if stored["project"] != FORMAT or stored.keys() != vars(checkpoint).keys():
            return None
    except (EOFError, ValueError, TypeError, KeyError):
        return None
    key, corrections = stored["committed"]
    committed = Committed(project, key)
    committed.corrections = corrections
    vars(checkpoint).update(stored, project=project, committed=committed)
    return checkpoint


def _path(project: Project) -> str:
    return copies.journal_path(project, "checkpoint")
