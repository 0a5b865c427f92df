"""Make paths as they were at a checkpoint, keeping whatever that displaces."""

from __future__ import annotations

import os
import shutil
import stat
import time
from contextlib import suppress

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.files import replace
from agent_kit.guard.paths import Guarded
from agent_kit.journal import copies, records
from agent_kit.journal.coverage import parents
from agent_kit.journal.records import CONTENT, MODE
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.records import Record


class Restorer:
    """One run of restore or undo, and what became of each path."""

    def __init__(self, project: Project, guarded: Guarded) -> None:
        self.project = project
        self.guarded = guarded
        self.restored: list[str] = []
        self.removed: list[str] = []
        self.kept_folders: list[str] = []  # they hold something else by now
        self.failures: dict[str, str] = {}  # each one's cause
        self.displaced: dict[str, str] = {}  # where what was at each path is now
        self._folder_name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"

    @property
    def folder(self) -> str:
        """Return where this run keeps what it displaces. It may be someone's work."""
        return os.path.join(self.project.state, "displaced", self._folder_name)

    def put_back(self, wanted: dict[str, Record | None]) -> None:
        # What was added goes first, deepest first; then what was there comes back from the top.
        added = [name for name in sorted(wanted, reverse=True) if not wanted[name]]
        altered = [name for name in sorted(wanted) if wanted[name]]
        for name in added + altered:
            try:
                self._put_back(name, wanted)
            except (KitError, OSError) as error:
                self.failures[name] = str(error)

    def save_beside(self, name: str, record: Record | None) -> str:
        """Write a version of a file outside the working tree. Return where, or else nothing."""
        data = records.read(self.project, record)
        if data is None:
            return ""
        path = copies.displaced_path(self.project, f"{self._folder_name}-earlier/{name}")
        with open(path, "wb") as file:
            file.write(data)
        return path

    def _put_back(self, name: str, wanted: dict[str, Record | None]) -> None:
        for folder in parents(name):
            # A linked folder of inputs is followed, unless the link itself has yet to come back.
            is_settled = folder not in wanted or folder in self.restored
            is_followed = self.guarded.leads_to_guarded(folder)
            if os.path.islink(self.project.path(folder)) and not (is_followed and is_settled):
                raise KitError("a folder above it is now a link; restore that folder")
        record = wanted[name]
        if not record:
            self._remove(name)
            return
        if records.is_folder(record):
            self._restore_folder(name, record)
        else:
            self._restore_file(name, record)
        self.restored.append(name)

    def _remove(self, name: str) -> None:
        path = self.project.path(name)
        if not _is_real_folder(path):
            self._displace(name)
        elif os.listdir(path):
            self.kept_folders.append(name)
            return
        else:
            os.rmdir(path)
        self.removed.append(name)

    def _restore_folder(self, name: str, record: Record) -> None:
        path = self.project.path(name)
        if not _is_real_folder(path):
            self._displace(name)
        os.makedirs(path, exist_ok=True)
        os.chmod(path, stat.S_IMODE(record[MODE]))

    def _restore_file(self, name: str, record: Record) -> None:
        """Bring back a file or a link."""
        draft = store.state_path(self.project, "restoring.tmp")  # a kill must not leave it in sight
        if os.path.lexists(draft):
            os.remove(draft)
        if stat.S_ISLNK(record[MODE]):
            os.symlink(record[CONTENT], draft)
        else:
            data = self._content(record)
            with open(draft, "wb") as file:
                file.write(data)
            os.chmod(draft, stat.S_IMODE(record[MODE]))
        path = self.project.path(name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        self._displace(name, until_replaced=True)
        if os.path.lexists(path):
            replace(draft, path)
        else:
            shutil.move(draft, path)

    def _content(self, record: Record) -> bytes:
        data = records.read(self.project, record)
        if data is not None:
            return data
        digest = records.copy_of(record)
        if digest and os.path.exists(copies.path(self.project, digest)):
            raise KitError("its copy is damaged. Get it from git or its source")
        raise KitError("no copy was kept. Get it from git or its source")

    def _displace(self, name: str, until_replaced: bool = False) -> None:
        """Move aside what is at a path.

        With `until_replaced`, a file also stays in place, so that a kill cannot leave it missing.
        """
        path = self.project.path(name)
        if not os.path.lexists(path):
            return
        destination = copies.displaced_path(self.project, f"{self._folder_name}/{name}")
        if os.path.lexists(destination):  # a folder whose files have gone ahead of it
            destination += ".rest"
        if until_replaced and not os.path.islink(path):
            with suppress(OSError):  # a folder, or another disk
                os.link(path, destination)
        if not os.path.lexists(destination):
            shutil.move(path, destination)
        self.displaced[name] = destination


def _is_real_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
