"""Take a checkpoint. Only what differs in size or time from the last one is read."""

from __future__ import annotations

import os
import stat
import time

from agent_kit.errors import KitError
from agent_kit.guard.paths import Guarded
from agent_kit.journal import copies, coverage, records, repository
from agent_kit.journal.checkpoint import Checkpoint
from agent_kit.journal.committed import Survey, Update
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
MAX_SECONDS = 10
RETRY_SECONDS = 60  # after a survey that listed nothing, as when git timed out
_STAND_IN = (0, 0, 0, 0, "")  # the record of a path until it is looked at


class Scan:
    """One pass over the disk, from the checkpoint `old` to `new`."""

    def __init__(self, project: Project, guarded: Guarded, old: Checkpoint) -> None:
        self.project = project
        self.guarded = guarded
        self.old = old
        self.new = old.copy()
        self.suspects: set[str] = set()  # the paths whose records may differ
        self.judged: set[str] = set()  # the paths that were compared with HEAD
        self.clean: set[str] = set()  # those of them in which git sees no change
        self._stale_folders: list[str] = []
        self._folders_to_list_again: set[str] = set()  # in the next sweep
        self.uncopied: list[str] = []  # the files that were found to have no copy
        self._deadline = time.monotonic() + MAX_SECONDS

    def look_everywhere(self) -> None:
        new = self.new
        new.git = repository.read(self.project, self.old.git)
        new.scope = self.guarded.scope
        new.is_guarded_only = False
        self._look_at_known_paths()
        if new.scope != self.old.scope or self._have_ignore_rules_changed():
            for name in new.skipped.intersection(new.files):
                del new.files[name]  # so that it is judged afresh
            new.skipped.clear()
            self._stale_folders += [
                name for name in new.files if records.is_folder(new.files[name])
            ]
        self._find_new_paths()
        self._leave_folders_for_later()

    def look_at(self, names: list[str]) -> None:
        """Look at these paths and the folders above them, whether or not they are covered."""
        self._note_touched(names)
        self.new.ignored.update(name for name in names if not self.new.has_looked_at(name))
        folders = {folder for name in names for folder in parents(name)}
        self._look_at_each({*names, *filter(self.new.has_looked_at, folders)})
        self._leave_folders_for_later()

    def _leave_folders_for_later(self) -> None:
        files = self.new.files
        for folder in {*self._stale_folders, *self._folders_to_list_again}.intersection(files):
            files[folder] = records.to_be_read_again(files[folder])
        self._stale_folders.clear()

    def _look_at_known_paths(self) -> None:
        """Look at all that is on record, and keep the list of committed files true to HEAD."""
        new = self.new
        if not self._needs_survey():
            if new.is_watched_by_git:
                self._note_touched(new.committed.touched())
            self._look_at_each({"", *new.files, *new.touched})
            if new.git["head"] == self.old.git["head"] or self._update_committed():
                return
        self._survey_committed()
        self._look_at_each({"", *new.files, *new.touched})

    def _needs_survey(self) -> bool:
        new = self.new
        if not new.surveyed_at:
            return True
        if new.git["head"] != self.old.git["head"] and not (new.committed.key and new.git["head"]):
            return True
        if new.git["head"] and not new.committed.key and len(new.files) > MAX_TOUCHED:
            return time.time() > new.surveyed_at + RETRY_SECONDS
        count = max(len(new.touched), len(new.committed.corrections))
        return count > MAX_TOUCHED and time.time() > new.surveyed_at + 3

    def _update_committed(self) -> bool:
        """Correct the list where HEAD's move has outdated it. Return False if it takes a survey."""
        new = self.new
        started = time.time()
        try:
            update = Update(new.committed, self.old.git["head"], new.git["head"])
            changed = self._changed_since_survey()
            if len(update.judged | changed) > MAX_TOUCHED:
                return False
            update.compare(changed)
        except (KitError, OSError):  # as when the earlier commit was amended, and then collected
            return False
        new.committed = update
        new.surveyed_at = started
        self.judged = update.judged
        self.clean = update.clean
        self.suspects |= update.judged
        for name in update.judged:
            if record := update.get(name):
                new.touched.add(name)
                new.ignored.discard(name)
                new.files[name] = _distrusted_if_recent(record)
                continue
            new.touched.discard(name)
            if name not in new.files or records.blob_of(new.files[name]):
                new.files[name] = _STAND_IN
        self._look_at_each(update.judged)
        return True

    def _changed_since_survey(self) -> set[str]:
        """Return the uncommitted files that may have changed, and so have come to equal HEAD's."""
        new = self.new
        changed = set()
        for name, record in new.files.items():
            is_recent = name in self.suspects or _may_be_newer(record, new.surveyed_at)
            if is_recent and not records.is_folder(record) and not records.blob_of(record):
                changed.add(name)
        return changed

    def _survey_committed(self) -> None:
        new = self.new
        survey = Survey(self.project, new.git["head"], self.old.committed)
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
        new.files = dict.fromkeys(names - committed_names, _STAND_IN)
        self.judged = {*new.files, *new.owners}
        self.clean = survey.clean | survey.recent
        new.is_watched_by_git = len(committed_names) > MAX_TOUCHED
        if not new.is_watched_by_git:
            for name in committed_names - survey.recent:
                new.files[name] = survey.get(name) or _STAND_IN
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
                    self.uncopied.append(name)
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
        elif stat.S_ISCHR(status.st_mode) or self._is_placeholder(name, status):
            self._pass_over(name)
            return
        elif not stat.S_ISREG(status.st_mode) or _is_sqlite_litter(name, status):
            self._forget(name)
            return
        elif content := self._known_content(name, record):
            record = records.with_content(record, content)
        else:
            self.uncopied.append(name)
        self.new.files[name] = _distrusted_if_recent(record)

    def _is_placeholder(self, name: str, status: os.stat_result) -> bool:
        """Tell whether a new file is empty and read-only, as those that a sandbox mounts on are."""
        if status.st_size or status.st_mode != stat.S_IFREG | 0o444:
            return False
        return not self.old.get(name) and self.guarded.kind(name) != "protected"

    def _pass_over(self, name: str) -> None:
        """Leave a path as it was on record. A sandbox shows a device in place of what it hides."""
        if earlier := self.old.get(name):
            self.new.files[name] = earlier
            return
        self._forget(name)
        # A placeholder can become a real file with no change to its folder.
        self._folders_to_list_again.add(name.rpartition("/")[0])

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


def _distrusted_if_recent(record: Record) -> Record:
    if records.is_too_recent(max(record[MTIME], record[CTIME])):
        return records.to_be_read_again(record)
    return record


def _may_be_newer(record: Record, moment: float) -> bool:
    """Tell whether a file may have changed since a moment, allowing for the disk's coarse clock."""
    if not record[CTIME]:  # it was too recent to trust
        return True
    seconds, nanoseconds = divmod(record[CTIME], 10**9)
    if not nanoseconds:  # a disk that keeps whole seconds, or even pairs of them
        return seconds + 2 >= moment
    return record[CTIME] / 10**9 + 0.02 >= moment


def _is_sqlite_litter(name: str, status: os.stat_result) -> bool:
    """Tell whether it is what SQLite leaves beside a database that it has only read."""
    return name.endswith("-shm") or (name.endswith("-wal") and not status.st_size)


def _count_entries(path: str) -> int:
    try:
        return len(os.listdir(path))
    except OSError:
        return 0
