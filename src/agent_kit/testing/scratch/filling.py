"""Fill a copy with files, so that no link in it leads back to the person's."""

from __future__ import annotations

import os

from agent_kit.errors import KitError
from agent_kit.project import Project, folder_and_parents, is_within
from agent_kit.testing.scratch import kinds, transfer
from agent_kit.testing.scratch.places import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # "needed" is whatever else is not committed. An "input" is needed too, and stays byte for byte.
    Role = Literal["tracked", "needed", "input", "ignored"]

MAX_BYTES = 2_000_000_000  # for what one copy needs beyond the files that git tracks
_LEAST_BYTES = 16_000  # what a file counts for, since many small ones take long too


class Origin:
    """The real file that a file in the copy comes from."""

    def __init__(self, path: str, role: Role) -> None:
        status = os.stat(path)
        self.path = path
        self.role: Role = role
        self.size = status.st_size
        self.modified = status.st_mtime_ns

    def is_unchanged(self) -> bool:
        try:
            status = os.stat(self.path)
        except OSError:
            return False
        return status.st_size == self.size and status.st_mtime_ns == self.modified

    def copy_to(self, destination: str, places: Places) -> None:
        may_name_project = self.role == "ignored" or transfer.is_settings(self.path)
        if may_name_project and self.role != "input":
            transfer.copy_file(self.path, destination, places)
        else:
            transfer.copy_file(self.path, destination)


class Filling:
    """Files on their way into a copy. None is copied until `finish`, when all are known to fit."""

    def __init__(self, project: Project, places: Places) -> None:
        self.project = project
        self.places = places
        self.origins: dict[str, Origin] = {}  # by destination
        self.installs: dict[str, str] = {}  # the real folder to share, by its place in the copy
        self.left_out: list[str] = []  # real ignored files for which there was no room
        self._waiting: list[str] = []
        self._needed_bytes = 0

    def has(self, path: str) -> bool:
        return path in self.origins or path in self.installs or os.path.lexists(path)

    def add(self, original: str, destination: str, role: Role = "needed") -> None:
        """Add what the copy lacks of a file, a folder, or whatever a link leads to."""
        folder = os.path.realpath(os.path.dirname(destination))
        destination = os.path.join(folder, os.path.basename(destination))
        if not is_within(folder, self.places.top) or is_within(original, self.places.top):
            return
        if any(is_within(destination, install) for install in self.installs):
            return
        if os.path.isdir(original) and not os.path.islink(original):
            self._add_folder(original, destination, role)
        elif not self.has(destination):
            os.makedirs(folder, exist_ok=True)
            if os.path.islink(original):
                self._add_link(os.path.realpath(original), destination, role)
            elif os.path.isfile(original):
                self.add_file(Origin(original, role), destination)

    def add_file(self, origin: Origin, destination: str) -> None:
        """Add a file whose folder is in the copy already."""
        self.origins[destination] = origin
        self._waiting.append(destination)
        if origin.role in ("needed", "input"):
            self._needed_bytes += origin.size
        if self._needed_bytes > MAX_BYTES:
            needed = [file for file in self.origins.values() if file.role in ("needed", "input")]
            largest = max(needed, key=lambda file: file.size)
            raise KitError(
                f"Could not tell: a scratch copy would need over {MAX_BYTES // 10**6:,} MB of "
                f"files that are not committed, such as {largest.path}. Ask the person to move "
                "what the tests do not need out of the project, or to type /step override REASON."
            )

    def replace(self, original: str, destination: str) -> None:
        """Add a file in place of any that the copy has. If it is gone, the copy's goes too."""
        is_inside = is_within(os.path.realpath(os.path.dirname(destination)), self.places.top)
        if is_inside and os.path.isfile(destination):
            os.remove(destination)
        self.add(original, destination)

    def turn_links_inward(self, links: dict[str, Role]) -> None:
        """Replace those of the copy's links that lead out of it."""
        targets = {}
        for path in links:
            if not is_within(os.path.realpath(path), self.places.top):
                folder = os.path.relpath(os.path.dirname(path), self.places.top)
                real_link = os.path.join(self.project.top(), folder, os.readlink(path))
                targets[path] = os.path.realpath(real_link)
        for path in targets:
            os.remove(path)
        for path, target in targets.items():
            role = links[path]
            if role == "tracked":  # git has the link, but not what it leads to
                role = "needed"
            self._add_link(target, path, role)

    def _add_folder(self, original: str, destination: str, role: Role) -> None:
        if not self.has(destination):
            if role != "input" and kinds.is_shared_install(original):
                self.installs[destination] = original
                return
            os.makedirs(destination)
        if os.path.isdir(destination):
            for name in os.listdir(original):
                if name not in (".git", "__pycache__"):  # they may point to the real project
                    self.add(os.path.join(original, name), os.path.join(destination, name), role)

    def _add_link(self, target: str, path: str, role: Role) -> None:
        if place := self.places.in_copy(target):
            if not self.has(place) and role != "ignored" and not self._is_in_install(target):
                self.add(target, place, role)
            if not self.has(path):
                transfer.link(place, path)
        elif target == os.devnull:
            transfer.link(target, path)
        elif kinds.is_shared_install(target):
            self.installs[path] = target
        elif os.path.exists(target):
            self.places.note(target, path)
            self.add(target, path, role)

    def _is_in_install(self, path: str) -> bool:
        """Tell whether a real path is among the project's installs, which a copy gets anyway."""
        folders = [folder for folder in folder_and_parents(path) if self.places.in_copy(folder)]
        return any(map(kinds.is_shared_install, folders))

    def finish(self) -> None:
        """Copy the files that are waiting."""
        self._leave_out_largest_ignored()
        for destination in self._waiting:
            origin = self.origins.get(destination)
            if not origin:
                continue
            try:
                origin.copy_to(destination, self.places)
            except (FileNotFoundError, PermissionError):
                if origin.role != "ignored":  # such as a running program's, or another user's
                    raise
                del self.origins[destination]
        self._waiting.clear()

    def _leave_out_largest_ignored(self) -> None:
        ignored = [path for path in self._waiting if self.origins[path].role == "ignored"]
        room = MAX_BYTES - self._needed_bytes
        for path in sorted(ignored, key=self._size_and_depth):
            room -= max(self.origins[path].size, _LEAST_BYTES)
            if room < 0:
                self.left_out.append(self.origins.pop(path).path)
        self.left_out.reverse()

    def _size_and_depth(self, path: str) -> tuple[int, int]:
        return max(self.origins[path].size, _LEAST_BYTES), path.count(os.sep)
