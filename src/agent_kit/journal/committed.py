"""The files that hold exactly what is committed. git has their content, and watches them.

A survey lists them, and freezes a private copy of git's index with them. Comparing the disk with
that copy is several times as fast as looking at each file from Python. When HEAD moves, the list
is corrected where the two commits differ. So it names only blobs of HEAD, which `git gc` keeps.
"""

from __future__ import annotations

import marshal
import os
import stat
import time

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.files import read_bytes, write_bytes
from agent_kit.journal import copies, records
from agent_kit.journal.records import CTIME, MTIME, SIZE
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Optional

    from agent_kit.journal.records import Record, Records

    Corrections = dict[str, Optional[Record]]  # None for a file that has left the list

MAX_SECONDS = 5  # for each call to git
MAX_COMPARED_BYTES = 100 * copies.MEGABYTE  # a survey is quicker than reading more
_PREFIX = "committed-"
# The user's settings must not make git overlook a change, or run a hook of theirs.
_SETTINGS = (
    "core.trustctime=true",
    "core.checkStat=default",
    "core.ignoreStat=false",
    "core.splitIndex=false",
    f"core.hooksPath={os.devnull}",
)
_OPTIONS = [word for setting in _SETTINGS for word in ("-c", setting)]


class Committed:
    """A record for each committed file. With no `key`, there are none.

    The frozen index knows nothing of `corrections`, so those files must be looked at one by one.
    """

    def __init__(self, project: Project, key: str = "") -> None:
        self.project = project
        self.key = key
        self.corrections: Corrections = {}
        self.index = copies.journal_path(project, f"{_PREFIX}{key}.index")
        self.file = copies.journal_path(project, f"{_PREFIX}{key}.records")
        # Most sweeps look at no folder or at one, so each is decoded only when it is needed.
        self._encoded: dict[str, bytes] | None = None
        self._decoded: dict[str, Records] = {}

    def is_stored(self) -> bool:
        return not self.key or (os.path.exists(self.file) and os.path.exists(self.index))

    def get(self, name: str) -> Record | None:
        if name in self.corrections:
            return self.corrections[name]
        return self._in_folder(name.rpartition("/")[0]).get(name)

    def __iter__(self) -> Iterator[str]:
        for folder in self._folders():
            yield from self._in_folder(folder).keys() - self.corrections.keys()
        yield from (name for name, record in self.corrections.items() if record)

    def differences(self, other: Committed) -> Iterator[str]:
        """Yield the files whose records are not the same in both, and some beside them."""
        yield from {*self.corrections, *other.corrections}
        for folder in {*self._folders(), *other._folders()}:
            if self._in_folder(folder) != other._in_folder(folder):
                yield from {*self._in_folder(folder), *other._in_folder(folder)}

    def touched(self) -> list[str]:
        """List the files that may have changed since they were recorded, and some others."""
        if not self.key:
            return []
        try:
            return self._paths("diff-files", "--name-only", "--relative", "--ignore-submodules")
        except KitError:
            return list(self)

    def remove_others(self) -> None:
        """Remove the lists that earlier surveys made."""
        for entry in list(os.scandir(copies.journal_path(self.project, ""))):
            if entry.name.startswith(_PREFIX) and entry.path not in (self.index, self.file):
                os.remove(entry.path)

    def _folders(self) -> dict[str, bytes]:
        if self._encoded is None:
            self._encoded = {}
            if self.key:
                self._encoded = marshal.loads(read_bytes(self.file) or b"")
        return self._encoded

    def _in_folder(self, folder: str) -> Records:
        if folder not in self._decoded:
            encoded = self._folders().get(folder)
            self._decoded[folder] = marshal.loads(encoded) if encoded else {}
        return self._decoded[folder]

    def _git(self, *arguments: str, feed: str = "") -> str:
        root = self.project.root
        return git.run(
            root, *_OPTIONS, *arguments, feed=feed, index=self.index, seconds=MAX_SECONDS
        )

    def _paths(self, command: str, *arguments: str) -> list[str]:
        return self._git(command, "-z", *arguments).split("\0")[:-1]


class Survey(Committed):
    """The committed files, found afresh, and what else git says of the files that it tracks.

    others  tracked, but git cannot stand in for them: changed, converted on checkout, or links
    clean   those of the others in which git sees no change
    recent  committed, but changed so lately that git's whole seconds could hide another change
    """

    def __init__(self, project: Project, head: str, earlier: Committed) -> None:
        super().__init__(project, os.urandom(4).hex())
        self.others: list[str] = []
        self.clean: set[str] = set()
        self.recent: set[str] = set()
        self._encoded = {}
        try:
            if head:
                self._find(head, earlier)
        except (KitError, OSError):
            self._decoded.clear()  # every file is then looked at one by one
            self.recent.clear()
        if not self._decoded:
            self.key = ""
            return
        self._encoded = {name: marshal.dumps(files, 4) for name, files in self._decoded.items()}
        write_bytes(self.file, marshal.dumps(self._encoded, 4))

    def _find(self, head: str, earlier: Committed) -> None:
        recent_from = (int(time.time()) - 1) * 10**9
        git.copy_index(self.project.git_dir, self.index)
        self._git("update-index", "-q", "--unmerged", "--no-split-index", "--refresh")
        files = self._unchanged_files(head)
        # Line endings and filters such as LFS make a file differ from its blob, and its size.
        unproven = [name for name, record in files.items() if record != earlier.get(name)]
        feed = "".join(f"{records.blob_of(files[name])}\n" for name in unproven)
        sizes = self._git("cat-file", "--batch-check=%(objectsize)", "--buffer", feed=feed)
        for name, size in zip(unproven, sizes.splitlines()):
            if size != str(files[name][SIZE]):
                del files[name]
                self.others.append(name)
                self.clean.add(name)
        for name, record in files.items():
            self._decoded.setdefault(name.rpartition("/")[0], {})[name] = record
            if record[MTIME] >= recent_from or record[CTIME] >= recent_from:
                self.recent.add(name)

    def _unchanged_files(self, head: str) -> Records:
        """Return a record of each plain file in which git sees no change."""
        options = ("--name-only", "--relative", "--ignore-submodules")
        changed = set(self._paths("diff-index", *options, head, "--"))
        files = {}
        for row in self._paths("ls-files", "--stage", "-v"):
            fields, _, name = row.partition("\t")
            tag, mode, blob, _ = fields.split()
            try:
                status = os.lstat(f"{self.project.root}/{name}")
            except OSError:
                continue
            if mode == "160000":  # a submodule, whose files are found as a folder's are
                continue
            # Any other tag is a conflict, or a file that git was told not to look at.
            if tag != "H" or name in changed:
                self.others.append(name)
            elif stat.S_ISREG(status.st_mode):
                files[name] = records.of_status(status, records.IN_GIT + blob)
            else:
                self.others.append(name)
                self.clean.add(name)
        return files


class Update(Committed):
    """The list after HEAD has moved. Raises KitError where it takes a survey instead.

    judged  the paths that were compared with the new HEAD
    clean   those of them in which git would see no change
    """

    def __init__(self, earlier: Committed, old_head: str, head: str) -> None:
        super().__init__(earlier.project, earlier.key)
        self._encoded = earlier._encoded
        self._decoded = earlier._decoded
        self.corrections = earlier.corrections.copy()
        self.clean: set[str] = set()
        self._head = head
        self._modes: dict[str, str] = {}  # HEAD's, by path
        self._blobs: dict[str, str] = {}  # likewise; all zeros or missing if it has none
        options = ("-r", "--relative", "--no-renames", "--ignore-submodules")
        # It needs no index, but would read a large one all the same.
        listing = git.run(
            self.project.root,
            *("diff-tree", "-z", *options, old_head, head, "--"),
            index=f"{self.index}.none",
            seconds=MAX_SECONDS,
        )
        fields = listing.split("\0")[:-1]
        for summary, name in zip(fields[::2], fields[1::2]):
            _, mode, _, blob, _ = summary.split()
            self._modes[name] = mode
            self._blobs[name] = blob
        self.judged = set(self._blobs)

    def compare(self, changed: set[str]) -> None:
        """Compare with HEAD the paths that the move changed, and those `changed` on the disk."""
        self._look_up(sorted(changed - self.judged))
        self.judged |= changed
        unlike_blob = []
        total_size = 0
        for name in self.judged:
            if self.get(name):
                self.corrections[name] = None
            blob = self._blobs.get(name, "")
            path = self.project.path(name)
            if not blob.strip("0") or not os.path.lexists(path):
                continue
            status = os.lstat(path)
            mode = _git_mode(status)
            if not mode:
                continue
            if mode != self._modes[name]:
                raise KitError("git's settings decide whether a mode that differs is a change")
            total_size += status.st_size
            if total_size > MAX_COMPARED_BYTES:
                raise KitError("the files that differ are too large to compare")
            if stat.S_ISLNK(status.st_mode):
                if records.blob_id(os.fsencode(os.readlink(path)), like=blob) == blob:
                    self.clean.add(name)
            elif records.has_blob(path, blob):
                self.corrections[name] = records.of_status(status, records.IN_GIT + blob)
                self.clean.add(name)
            else:
                unlike_blob.append(name)
        self._find_converted(unlike_blob)

    def _look_up(self, names: list[str]) -> None:
        """Note HEAD's mode and blob for each of the paths that it has."""
        if not names:
            return
        listing = self._git("--literal-pathspecs", "ls-tree", "-z", self._head, "--", *names)
        for row in listing.split("\0")[:-1]:
            fields, _, name = row.partition("\t")
            mode, _, blob = fields.split()
            self._modes[name] = mode
            self._blobs[name] = blob

    def _find_converted(self, names: list[str]) -> None:
        """Note as clean the files that differ from their blobs only by line endings or a filter."""
        if names:
            blobs = self._git("hash-object", "--", *names).split()
            self.clean.update(name for name, blob in zip(names, blobs) if blob == self._blobs[name])


def _git_mode(status: os.stat_result) -> str:
    """Return the mode that git would give to a link or a plain file. Empty for anything else."""
    if stat.S_ISLNK(status.st_mode):
        return "120000"
    if not stat.S_ISREG(status.st_mode):
        return ""
    return records.git_mode(status.st_mode)
