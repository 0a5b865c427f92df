"""The files that hold exactly what is committed. git has their content, and watches them.

They are listed when HEAD moves, and a private copy of git's index is frozen with them. Comparing
the disk with that copy is several times as fast as looking at each file from Python.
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

    from agent_kit.journal.records import Record, Records

MAX_SECONDS = 5  # for each call to git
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
    """A record for each committed file. With no `key`, there are none."""

    def __init__(self, project: Project, key: str = "") -> None:
        self.project = project
        self.key = key
        self.index = copies.journal_path(project, f"{_PREFIX}{key}.index")
        self.file = copies.journal_path(project, f"{_PREFIX}{key}.records")
        # Most sweeps look at no folder or at one, so each is decoded only when it is needed.
        self._encoded: dict[str, bytes] | None = None
        self._decoded: dict[str, Records] = {}

    def is_stored(self) -> bool:
        return not self.key or (os.path.exists(self.file) and os.path.exists(self.index))

    def get(self, name: str) -> Record | None:
        return self._in_folder(name.rpartition("/")[0]).get(name)

    def __getitem__(self, name: str) -> Record:
        return self._in_folder(name.rpartition("/")[0])[name]

    def __iter__(self) -> Iterator[str]:
        for folder in self._folders():
            yield from self._in_folder(folder)

    def differences(self, other: Committed) -> Iterator[str]:
        """Yield the files of each folder whose records are not the same in both."""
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
        """Remove the lists that were made for earlier commits."""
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
