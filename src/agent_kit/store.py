"""The kit's state files. Hooks run side by side, so writes are atomic and changes are locked."""

from __future__ import annotations

import json
import os
import sys
import time

from agent_kit.errors import KitError
from agent_kit.project import Project, private_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# What the kit relies on in its state. In a shape, {str: x} maps any names to x, [x] lists x,
# [x, y] is a row of just those, and (x, y) is either.
_TIME = (int, float)
_SCOPE = {"protected": [str], "allowed": [str], "locked": [str]}
_RECORD = [int, int, int, int, str]
_SHAPES: dict[str, dict[str, Any]] = {
    "watch": {
        "scope": _SCOPE,
        "leaving": _SCOPE,
        "git": {"log": int, "merging": [str]},
        "running": {str: {"at": _TIME, "owner": list, "proposed": [str]}},
        "changes": {str: {"at": _TIME, "by": str, "was": (_RECORD, type(None))}},
    },
    "refusals": {"refusals": [{"at": str, "verdict": str, "path": str, "entry": str}]},
    "session": {"context": int, "window": int, "instructions": {str: str}},
    "edits": {"seen": dict, "untested": dict},
    "tests": {
        "known": {str: [str, str, bool, int, int]},
        "edited": [str],
        "seconds": (*_TIME, type(None)),
        "file_seconds": {str: _TIME},
    },
    "flow": {"at": _TIME, "text": str, "modes": [str], "tests": {str: [str, str]}},
}


def read_bytes(path: str, limit: int = -1) -> bytes | None:
    if not os.path.isfile(path):  # opening a pipe would hang
        return None
    try:
        with open(path, "rb") as file:
            return file.read(limit)
    except OSError:
        return None


def read_text(path: str, limit: int = 2_000_000) -> str:
    """A user's file as text, without a BOM or CRs. Empty if it cannot be read."""
    text = (read_bytes(path, limit) or b"").decode(errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def write_bytes(path: str, data: bytes, mode: int = 0o600, theirs: bool = False) -> None:
    """For a file of `theirs` the draft has a fixed name, so a rerun clears what a kill left."""
    draft = f"{path}.{'agent-starter' if theirs else os.getpid()}.tmp"
    try:
        if theirs and os.path.lexists(draft):
            os.remove(draft)
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        os.replace(draft, path)
    except OSError:
        if os.path.lexists(draft):
            os.remove(draft)
        raise


def place(project: Project, name: str) -> str:
    """The path of a state file, with its folder made."""
    if not os.path.isdir(project.state):
        if not project.git_dir:
            private_file(project.home, "")
        os.makedirs(project.state, 0o700, exist_ok=True)
    return os.path.join(project.state, name)


def private_file(root: str, name: str) -> str:
    """The path of a file that git never sees."""
    folder = private_folder(root)
    if not os.path.exists(f"{folder}/.gitignore"):
        os.makedirs(folder, exist_ok=True)
        write_bytes(f"{folder}/.gitignore", b"*\n")
    return os.path.join(folder, name)


def load(project: Project, name: str) -> dict[str, Any]:
    """A state file. One that is missing or damaged counts as empty, and so does a damaged part."""
    try:
        value = json.loads(read_bytes(f"{project.state}/{name}.json") or "{}")
    except ValueError:
        return {}
    if not isinstance(value, dict):
        return {}
    for key, shape in _SHAPES.get(name.partition("-")[0], {}).items():
        if key in value and not fits(value[key], shape):
            del value[key]
    return value


def fits(value: object, shape: Any) -> bool:
    if isinstance(shape, type):
        return isinstance(value, shape)
    if isinstance(shape, tuple):
        return any(fits(value, each) for each in shape)
    if isinstance(shape, list):
        if not isinstance(value, list):
            return False
        row = shape if shape[1:] else shape * len(value)
        is_plain = list(map(type, value)) == row  # the quick way, for thousands of rows
        return is_plain or (len(row) == len(value) and all(map(fits, value, row)))
    if not isinstance(value, dict):
        return False
    if str in shape:
        return all(fits(item, shape[str]) for item in value.values())
    return all(key in value and fits(value[key], shape[key]) for key in shape)


def save(project: Project, name: str, value: dict[str, Any]) -> None:
    write_bytes(place(project, f"{name}.json"), json.dumps(value).encode())


class Locked:
    """`with Locked(project, name) as state:` holds a state file alone, and saves it if changed."""

    def __init__(self, project: Project, name: str, patience: float = 10) -> None:
        self.project, self.name, self.patience = project, name, patience

    def __enter__(self) -> dict[str, Any]:
        self.handle = os.open(
            place(self.project, f"{self.name}.lock"), os.O_CREAT | os.O_RDWR, 0o600
        )
        deadline = time.monotonic() + self.patience
        while not _try_lock(self.handle):
            if time.monotonic() > deadline:
                os.close(self.handle)
                raise KitError(f"another hook is still busy with the {self.name}")
            time.sleep(0.005)
        self.state = load(self.project, self.name)
        self.was = json.dumps(self.state)
        return self.state

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not failure and json.dumps(self.state) != self.was:
                save(self.project, self.name, self.state)
        finally:
            os.close(self.handle)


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


def session(identity: str) -> str:
    """The name of the state that belongs to one conversation."""
    return "session-" + "".join(char for char in identity if char.isalnum() or char in "-_")[:100]


def is_news(project: Project, identity: str, topic: str, value: object) -> bool:
    """Note what a conversation knows of `topic`, and say whether that differs from before."""
    if load(project, session(identity)).get(topic) == value:
        return False
    with Locked(project, session(identity)) as known:
        news, known[topic] = known.get(topic) != value, value
    return bool(news)


def forget_old_sessions(project: Project) -> None:
    for entry in list(os.scandir(place(project, ""))):
        try:
            spent = entry.name.startswith(("session-", "index-")) or entry.name.endswith(".tmp")
            if spent and entry.stat().st_mtime < time.time() - 30 * 86400:
                os.remove(entry.path)
        except FileNotFoundError:
            continue  # another hook's draft, which is in place by now


def last_good(
    project: Project, relative: str, check: Callable[[dict[str, Any]], None]
) -> tuple[dict[str, Any], str]:
    """A JSON file that people edit, and its fault if it has one.

    While it is broken, mid-rebase say, the last version that passed `check` holds.
    """
    name = "good-" + os.path.basename(relative).removesuffix(".json")
    good = load(project, name)
    data = read_bytes(project.kit_file(relative))
    try:
        value = _parse(b"{}" if data is None else data)
        if value != good:
            check(value)
    except (ValueError, RecursionError) as error:
        try:
            check(good)
        except ValueError:
            good = {}
        holds = "The last good version holds" if good else "The defaults hold"
        return good, f"{relative} cannot be used: {error}. {holds} until it is fixed."
    if value != good:
        try:  # noqa: SIM105 (contextlib is slow to import)
            save(project, name, value)
        except OSError:
            pass  # a full disk must not stop the guard from reading its policy
    return value, ""


def _parse(data: bytes) -> dict[str, Any]:
    if b"\n<<<<<<< " in b"\n" + data:
        raise ValueError("it has merge conflict markers")
    try:
        value = json.loads(data, object_pairs_hook=_each_once)
    except UnicodeDecodeError:
        raise ValueError("it is not saved as UTF-8") from None
    except json.JSONDecodeError as error:
        hint = "JSON allows no comment, trailing comma, curly quote or single backslash"
        cause = f"line {error.lineno} is not valid JSON ({error.msg}; {hint})"
        raise ValueError(cause if error.doc.strip() else "it is empty") from None
    if not isinstance(value, dict):
        raise ValueError("it must be an object in { }")
    return value


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep only the last, and drop a list of protected paths unseen."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f'"{key}" is given twice')
    return found
