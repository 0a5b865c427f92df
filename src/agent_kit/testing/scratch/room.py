"""The folders that one scratch copy takes up, and their removal."""

from __future__ import annotations

import atexit
import contextlib
import os
import shutil
import stat
import tempfile

from agent_kit import store
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes
from agent_kit.project import Project, is_within

STATE_FOLDER = "scratch"
_PREFIX = "agent-starter-copy-"
_taken: set[str] = set()  # a lock keeps out only other processes


class Room:
    """A temporary folder, and one in the kit's state that outlives it. One copy has them at a time.

    The next copy gets the same paths, because build caches such as Go's go by path. It also clears
    what a killed process has left.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        number = 0
        while not self._take(str(number)):
            number += 1
        self._is_open = True
        self._folder = ""
        atexit.register(self.close)

    def _take(self, number: str) -> bool:
        self.state = os.path.join(self._project.shared_state, STATE_FOLDER, number)
        self._lock = _lock(self._project, number)
        if self.state in _taken:
            return False
        try:
            self._lock.acquire()
        except KitError:
            return False
        _taken.add(self.state)
        return True

    def make_temporary_folder(self) -> str:
        parent = _temporary_folder(self._project)
        folder = _remove_temporary_folder(self.state)
        if os.path.dirname(folder) != parent or not _make_private_folder(folder):
            folder = tempfile.mkdtemp(prefix=_PREFIX, dir=parent)
            os.makedirs(self.state, exist_ok=True)
            write_bytes(os.path.join(self.state, "folder"), os.fsencode(folder))
        write_bytes(os.path.join(folder, "owner"), os.fsencode(self.state))
        self._folder = folder
        return folder

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            atexit.unregister(self.close)
            if self._folder:
                remove_tree(self._folder)
            _taken.discard(self.state)
            self._lock.release()


def _make_private_folder(folder: str) -> bool:
    try:
        os.mkdir(folder, 0o700)
    except OSError:
        return False
    return True


def remove_unused(project: Project) -> None:
    """Remove the builds, and whatever a killed process left, of each room that is free."""
    rooms = os.path.join(project.shared_state, STATE_FOLDER)
    for number in os.listdir(rooms):
        state = os.path.join(rooms, number)
        if state not in _taken:
            with contextlib.suppress(KitError), _lock(project, number):
                _remove_temporary_folder(state)
                remove_tree(state)
    with contextlib.suppress(OSError):
        os.rmdir(rooms)


def remove_tree(folder: str) -> None:
    """Remove a folder, read-only parts included. No link is followed."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.islink(folder) or not os.path.isdir(folder):
        return
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            path = os.path.join(parent, name)
            if not os.path.islink(path):
                with contextlib.suppress(OSError):
                    os.chmod(path, stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


def _lock(project: Project, number: str) -> store.Lock:
    return store.Lock(project.shared(), f"scratch-{number}", wait_seconds=0)


def _remove_temporary_folder(state: str) -> str:
    """Remove the temporary folder that a room had last, and return its path."""
    folder = os.fsdecode(read_bytes(os.path.join(state, "folder")) or b"")
    if not os.path.basename(folder).startswith(_PREFIX):
        return ""
    # A project that was duplicated with its git folder has the original's record.
    if read_bytes(os.path.join(folder, "owner")) == os.fsencode(state):
        remove_tree(folder)
    return folder


def _temporary_folder(project: Project) -> str:
    """Return one outside the project, where no tool finds the real files by looking upward."""
    for candidate in (tempfile.gettempdir(), "/tmp", "/var/tmp"):
        folder = os.path.realpath(candidate)
        if os.access(folder, os.W_OK) and not is_within(folder, project.top()):
            return folder
    raise KitError("TMPDIR is inside the project, and no other temporary folder can be written")
