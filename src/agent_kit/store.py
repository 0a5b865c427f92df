"""The kit's state files. Hooks run side by side, so writes are atomic and changes are locked."""

from __future__ import annotations

import json
import os
import sys
import time

from agent_kit.errors import KitError
from agent_kit.files import read_bytes, when_free, write_bytes
from agent_kit.project import Project, private_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Generic, TypeVar, Union

    # What the kit relies on in a stored value. {str: x} maps any names to x, [x] lists x,
    # [x, y] is a row of just those, and (x, y) is either.
    Shape = Union[type, tuple[Any, ...], list[Any], dict[Any, Any]]
    State = TypeVar("State")

    class _Holds(Generic[State]):
        pass
else:

    class _Holds:
        """Stands in for typing.Generic, which is slow to import."""

        def __class_getitem__(cls, _):
            return cls


NUMBER = (int, float)
STALE_SECONDS = 30 * 86400


class Busy(KitError):
    """Another process holds a lock."""


class StateFile(_Holds["State"]):
    """A JSON file in the state folder. `State` is a TypedDict whose keys may all be absent."""

    def __init__(self, name: str, shapes: dict[str, Shape] | None = None) -> None:
        self.name = name
        self.shapes = shapes or {}

    def path(self, project: Project) -> str:
        return f"{project.state}/{self.name}.json"

    def load(self, project: Project) -> State:
        """Read the state. A missing or damaged file is empty, and a damaged key is absent."""
        try:
            stored = json.loads(read_bytes(self.path(project), wait=True) or "{}")
        except ValueError:
            stored = {}
        state: Any = {}
        if isinstance(stored, dict):
            state = stored
        for key, shape in self.shapes.items():
            if key in state and not fits(state[key], shape):
                del state[key]
        checked: State = state
        return checked

    def save(self, project: Project, state: State) -> None:
        write_bytes(state_path(project, f"{self.name}.json"), json.dumps(state).encode())

    def remove(self, project: Project) -> None:
        when_free(lambda: os.remove(self.path(project)))

    def locked(self, project: Project, wait_seconds: float = 10) -> LockedState[State]:
        """`with FILE.locked(project) as state:` holds the file alone, and saves it if changed."""
        return LockedState(self, project, wait_seconds)


class LockedState(_Holds["State"]):
    def __init__(self, file: StateFile[State], project: Project, wait_seconds: float) -> None:
        self.file = file
        self.project = project
        self.lock = Lock(project, file.name, wait_seconds)

    def __enter__(self) -> State:
        self.lock.acquire()
        self.state = self.file.load(self.project)
        self.as_loaded = json.dumps(self.state)
        return self.state

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if not error_type and json.dumps(self.state) != self.as_loaded:
                self.file.save(self.project, self.state)
        finally:
            self.lock.release()


class Lock:
    """A named lock among the kit's processes. It ends with its process, however that ends."""

    def __init__(self, project: Project, name: str, wait_seconds: float = 10) -> None:
        self.project = project
        self.name = name
        self.wait_seconds = wait_seconds

    def acquire(self) -> None:
        path = state_path(self.project, f"{self.name}.lock")
        self.handle = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
        deadline = time.monotonic() + self.wait_seconds
        while not _try_lock(self.handle):
            if time.monotonic() > deadline:
                self.release()
                raise Busy(f"another hook is still busy with the {self.name}")
            time.sleep(0.005)

    def release(self) -> None:
        os.close(self.handle)

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


def _try_lock(handle: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            os.lockf(handle, os.F_TLOCK, 0)
    except (BlockingIOError, PermissionError):
        return False
    return True


def fits(value: object, shape: Shape) -> bool:
    """Tell whether a value that was read from JSON has this shape."""
    if isinstance(shape, type):
        return isinstance(value, shape)
    if isinstance(shape, tuple):
        return any(fits(value, option) for option in shape)
    if isinstance(shape, list):
        return isinstance(value, list) and _items_fit(value, shape)
    if not isinstance(value, dict):
        return False
    if str in shape:
        return all(fits(item, shape[str]) for item in value.values())
    return all(key in value and fits(value[key], shape[key]) for key in shape)


def _items_fit(items: list[object], shapes: list[Any]) -> bool:
    if len(shapes) == 1:
        shapes = shapes * len(items)
    if list(map(type, items)) == shapes:  # the quick way, for thousands of rows
        return True
    return len(shapes) == len(items) and all(map(fits, items, shapes))


def state_path(project: Project, name: str) -> str:
    """Return the path of a file in the state folder, and make that folder if need be."""
    if not os.path.isdir(project.state):
        if not project.git_dir:
            private_file(project.home, "")
        os.makedirs(project.state, 0o700, exist_ok=True)
    return os.path.join(project.state, name)


def private_file(root: str, name: str) -> str:
    """Return the path of a file that people may open and git never sees."""
    folder = private_folder(root)
    if not os.path.exists(f"{folder}/.gitignore"):
        os.makedirs(folder, exist_ok=True)
        write_bytes(f"{folder}/.gitignore", b"*\n")
    return os.path.join(folder, name)


def remove_stale_files(project: Project) -> None:
    """Remove what old conversations and killed hooks have left in the state folder."""
    for entry in list(os.scandir(state_path(project, ""))):
        is_temporary = entry.name.startswith(("session-", "index-")) or entry.name.endswith(".tmp")
        try:
            if is_temporary and entry.stat().st_mtime < time.time() - STALE_SECONDS:
                os.remove(entry.path)
        except FileNotFoundError:
            continue  # another hook's draft, which is in place by now
