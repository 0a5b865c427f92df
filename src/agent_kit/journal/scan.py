"""Take a checkpoint. Only what differs in size or time from the last one is read."""

from __future__ import annotations

import os
import stat
import time

from agent_kit.errors import KitError
from agent_kit.guard.paths import Guarded
from agent_kit.journal import copies, coverage, records, repository
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.committed import Survey
from agent_kit.journal.coverage import MAX_IGNORED_FILES, MAX_IGNORED_FOLDER, parents
from agent_kit.journal.records import CONTENT, CTIME, MODE, MTIME, SIZE
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agent_kit.journal.records import Record

MAX_FILES = 200_000  # of those that git does not watch
MAX_UNGUARDED_FILES = 100_000
MAX_TOUCHED = 1500  # looking at this many files takes about as long as starting git
COPY_SECONDS = 2  # for each sweep; later ones copy what is left
MAX_SECONDS = 10


class Scan:
    """One pass over the disk, from the checkpoint `old` to `new`."""

    def __init__(self, project: Project, guarded: Guarded, old: Checkpoint) -> None:
        self.project = project
        self.guarded = guarded
        self.old = old
        self.new = old.copy()
        self.suspects: set[str] = set()  # the paths whose records may differ
        self.survey: Survey | None = None  # set if the committed files were listed afresh
        self._stale_folders: list[str] = []
        self._uncopied: list[str] = []
        self._deadline = time.monotonic() + MAX_SECONDS

    def look_everywhere(self) -> None:
        new = self.new
        new.git = repository.read(self.project, self.old.git)
        new.scope = self.guarded.scope
        new.is_guarded_only = False
        if self._needs_survey():
            self._survey_committed()
        elif len(new.touched) < new.committed_count:
            self._note_touched(new.committed.touched())
        self._look_at_each({"", *new.files, *new.touched})
        if new.scope != self.old.scope or self._have_ignore_rules_changed():
            for name in new.skipped.intersection(new.files):
                del new.files[name]  # so that it is judged afresh
            new.skipped.clear()
            self._stale_folders += [
                name for name in new.files if records.is_folder(new.files[name])
            ]
        self._find_new_paths()

    def look_at(self, names: list[str]) -> None:
        """Look at these paths and the folders above them, whether or not they are covered."""
        self._note_touched(names)
        self.new.ignored.update(name for name in names if not self.new.has_looked_at(name))
        folders = {folder for name in names for folder in parents(name)}
        self._look_at_each({*names, *filter(self.new.has_looked_at, folders)})
        for folder in self._stale_folders:
            self.new.files[folder] = records.to_be_read_again(self.new.files[folder])
        self._stale_folders.clear()

    def _needs_survey(self) -> bool:
        new = self.new
        if not new.surveyed_at or new.git["head"] != self.old.git["head"]:
            return True
        return len(new.touched) > MAX_TOUCHED and time.time() > new.surveyed_at + 3

    def _survey_committed(self) -> None:
        new = self.new
        survey = Survey(self.project, new.git["head"], self.old.committed)
        self.survey = survey
        new.committed = survey
        new.surveyed_at = time.time()
        new.touched = set(survey.recent)
        names = {*self.old.files, *self.old.committed, *survey.others}
        committed_names = set(survey)
        self.suspects |= {
            *self.old.files,
            *self.old.touched,
            *survey.differences(self.old.committed),
        }
        new.ignored -= committed_names
        # These stand in until each is looked at.
        new.files = dict.fromkeys(names - committed_names, (0, 0, 0, 0, ""))
        new.committed_count = len(committed_names)
        if new.committed_count <= MAX_TOUCHED:
            for name in committed_names - survey.recent:
                new.files[name] = survey[name]
            new.touched = committed_names
        self._deadline = time.monotonic() + MAX_SECONDS

    def _note_touched(self, names: list[str]) -> None:
        new = self.new
        for name in names:
            if name not in new.files and name not in new.touched and new.committed.get(name):
                new.touched.add(name)

    def _look_at_each(self, names: Iterable[str]) -> None:
        files = self.new.files
        root = self.project.root
        for name in names:
            try:
                status = os.lstat(f"{root}/{name}")
            except OSError:
                self._forget(name)
                continue
            # The usual case is written out, since it runs for every file of every sweep.
            known = files.get(name)
            if (
                known
                and known[CTIME] == status.st_ctime_ns
                and known[MTIME] == status.st_mtime_ns
                and known[SIZE] == status.st_size
                and known[MODE] == status.st_mode
            ):
                if not known[CONTENT] and stat.S_ISREG(status.st_mode):
                    self._uncopied.append(name)
                elif stat.S_ISLNK(status.st_mode) and self.guarded.leads_to_guarded(name):
                    self._stale_folders.append(name)
            else:
                self._record(name, status)
        self._forget_what_links_hide()

    def _forget(self, name: str) -> None:
        self.new.files.pop(name, None)
        self.new.ignored.discard(name)
        self.new.skipped.discard(name)
        self.suspects.add(name)

    def _record(self, name: str, status: os.stat_result) -> None:
        """Record a path that is new, or whose status has changed."""
        self.suspects.add(name)
        record = records.of_status(status)
        if stat.S_ISDIR(status.st_mode):
            self._stale_folders.append(name)
        elif stat.S_ISLNK(status.st_mode):
            record = records.with_content(record, os.readlink(self.project.path(name)))
            if self.guarded.leads_to_guarded(name):
                self._stale_folders.append(name)
        elif not stat.S_ISREG(status.st_mode) or _is_sqlite_litter(name, status):
            self._forget(name)
            return
        elif content := self._known_content(name, record):
            record = records.with_content(record, content)
        else:
            self._uncopied.append(name)
        if records.is_too_recent(max(status.st_mtime_ns, status.st_ctime_ns)):
            record = records.to_be_read_again(record)
        self.new.files[name] = record

    def _known_content(self, name: str, record: Record) -> str:
        """Return where a file's content is held already. Empty if it has to be copied."""
        earlier = self.old.files.get(name)
        if records.copy_of(earlier) and earlier and earlier[:CONTENT] == record[:CONTENT]:
            return earlier[CONTENT]
        committed = self.new.committed.get(name) if name in self.new.touched else None
        if not committed or committed[SIZE] != record[SIZE] or record[SIZE] > copies.MAX_FILE:
            return ""
        if records.has_blob(self.project.path(name), records.blob_of(committed)):
            return committed[CONTENT]
        return ""

    def _forget_what_links_hide(self) -> None:
        """Forget the files of a folder that is now a link. They were seen through it."""
        files = self.new.files
        prefixes = tuple(
            f"{name}/"
            for name in self.suspects
            if records.is_folder(self.old.files.get(name))
            and os.path.islink(self.project.path(name))
            and not self.guarded.leads_to_guarded(name)
        )
        if prefixes:
            for name in [name for name in files if name.startswith(prefixes)]:
                self._forget(name)

    def _have_ignore_rules_changed(self) -> bool:
        return any(
            name.endswith(".gitignore") and self.old.get(name) != self.new.get(name)
            for name in self.suspects
        )

    def _find_new_paths(self) -> None:
        """List the folders that have changed, and then any new ones, a level at a time."""
        while self._stale_folders:
            names = [name for folder in set(self._stale_folders) for name in self._unknown(folder)]
            self._stale_folders = []
            self._look_at_each(self._covered(sorted(names)))
            if len(self.new.files) > MAX_FILES or time.monotonic() > self._deadline:
                count = len(self.new.files)
                raise KitError(f'over {count:,} files are too many to watch; narrow "protected"')

    def _unknown(self, folder: str) -> list[str]:
        """List what is in a folder and is neither recorded nor skipped."""
        new = self.new
        if folder in new.skipped:
            return []
        prefix = f"{folder}/" if folder else ""
        try:
            names = [prefix + name for name in os.listdir(self.project.path(folder))]
        except OSError:
            return []
        unknown = [name for name in names if name not in new.files and name not in new.skipped]
        return [name for name in unknown if not new.committed.get(name)]

    def _covered(self, names: list[str]) -> list[str]:
        """Return those of the new paths that are to be covered, and note the others as skipped."""
        new = self.new
        covered = []
        unguarded = []
        for name in names:
            if coverage.is_never_covered(self.project, name):
                new.skipped.add(name)
            elif self.guarded.rule(name) or self.guarded.leads_to_guarded(name):
                covered.append(name)
            else:
                unguarded.append(name)
        ignored = {name for name in unguarded if name.rpartition("/")[0] in new.ignored}
        ignored |= coverage.ignored(self.project, sorted(set(unguarded) - ignored))
        for name in unguarded:
            has_room = len(new.files) + len(covered) < MAX_UNGUARDED_FILES
            is_wanted = has_room and self._may_be_work(name, name in ignored)
            may_hold_guarded = (
                not is_wanted or name in new.skipped
            ) and self.guarded.may_hold_guarded(name)
            if may_hold_guarded:
                new.skipped.discard(name)
            if is_wanted or may_hold_guarded:
                covered.append(name)
                if name in ignored:
                    new.ignored.add(name)
            else:
                new.skipped.add(name)
        return covered

    def _may_be_work(self, name: str, is_ignored: bool) -> bool:
        if not coverage.has_whole_tree(self.project) or coverage.is_disposable(self.project, name):
            return False
        path = self.project.path(name)
        if os.path.isfile(f"{path}/.git") and path in self.project.roots():
            return False  # another worktree, which has its own journal
        if not is_ignored:
            return True
        if coverage.may_be_cache(name):
            return False
        # A lone ignored file, such as .env, must not be crowded out by the folders.
        is_lone = name.rpartition("/")[0] not in self.new.ignored
        room = MAX_IGNORED_FILES * 2 if is_lone else MAX_IGNORED_FILES
        if _count_entries(path) > MAX_IGNORED_FOLDER:
            self.new.skipped.add(name)  # the folder itself is followed, to tell if it goes
        return len(self.new.ignored) < room

    def copy_files(self, at_risk: set[str]) -> None:
        """Copy what fits the limits. What is at risk goes first, and small before large."""
        files = self.new.files
        queue = []
        for name in set(self._uncopied).intersection(files):
            size = files[name][SIZE]
            if size <= self._size_limit(name, at_risk):
                queue.append((name not in at_risk and self._can_wait(name), size, name))
        if not queue:
            return
        held = sum(record[SIZE] for record in files.values() if records.copy_of(record))
        started = time.monotonic()
        for can_wait, size, name in sorted(queue):
            seconds = COPY_SECONDS if can_wait else MAX_SECONDS
            is_over_budget = held + size > copies.MAX_CURRENT and size > copies.MEGABYTE
            if is_over_budget or time.monotonic() >= started + seconds:
                continue
            path = self.project.path(name)
            digest = copies.keep(self.project, path)
            held += size
            # A first copy of newer content than the record's would hide that change for good.
            if not can_wait or _has_mtime(path, files[name][MTIME]):
                files[name] = records.with_content(files[name], digest)

    def _size_limit(self, name: str, at_risk: set[str]) -> int:
        if self.new.files[name][SIZE] <= copies.MAX_LOG:  # the least, so no more need be asked
            return copies.MAX_LOG
        if name in at_risk or self.guarded.rule(name):
            return copies.MAX_FILE
        if name in self.new.ignored and coverage.is_log(name):
            return copies.MAX_LOG
        if name in self.new.ignored:
            return copies.MAX_IGNORED_FILE
        return copies.MAX_UNTRACKED_FILE

    def _can_wait(self, name: str) -> bool:
        """Tell whether a later sweep may copy this file instead."""
        earlier = self.old.get(name)
        if earlier and earlier[CONTENT]:
            return False  # only reading it tells a change from a touch
        return not name.startswith(".claude/")


def _is_sqlite_litter(name: str, status: os.stat_result) -> bool:
    """Tell whether it is what SQLite leaves beside a database that it has only read."""
    return name.endswith("-shm") or (name.endswith("-wal") and not status.st_size)


def _count_entries(path: str) -> int:
    try:
        return len(os.listdir(path))
    except OSError:
        return 0


def _has_mtime(path: str, mtime: int) -> bool:
    try:
        return os.lstat(path).st_mtime_ns == mtime
    except OSError:
        return False
