"""Put together the trees that stand for "the old code"."""

from __future__ import annotations

import re

from agent_kit import git
from agent_kit.journal import history, patches, trees
from agent_kit.journal.calls import KITS_TITLE
from agent_kit.journal.trees import Difference
from agent_kit.project import Project
from agent_kit.testing import new_names, test_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from agent_kit.journal.records import Record

# How the reflog words a commit that was made here, and not brought from elsewhere.
_MADE_HERE = (
    r"(?m)^(\w+) (\d+) (?:commit|cherry-pick|revert|am\b|[^:\n]*\((?:pick|continue|re|sq|fi))"
)


def with_new_tests(project: Project, old: str, new: str, more_files: Collection[str]) -> str:
    """Return the old tree with the new one's tests, their fixtures, and `more_files`."""
    entries = {}
    for difference in trees.differences(project, old, new):
        name = difference.name
        if test_files.belongs_to_tests(name):
            entries[difference.stored_as] = difference.new
        elif test_files.keeps_tests_in_source(name) and difference.is_edit():
            entries[difference.stored_as] = _with_new_inline_tests(project, difference)
        elif name in more_files:
            entries[difference.stored_as] = difference.new
    return trees.edited(project, old, entries)


def _with_new_inline_tests(project: Project, difference: Difference) -> str:
    old_text, new_text = difference.texts(project)
    text = test_files.with_tests_of(difference.name, old_text, new_text)
    return patches.entry_with_text(project, difference, text)


def with_new_names(project: Project, old: str, new: str) -> str:
    """Return the old tree with the new one's added source files and added definitions.

    The code that was there is as it was, and uses none of them.
    """
    entries = {}
    for difference in trees.differences(project, old, new):
        name = difference.name
        is_product = not test_files.belongs_to_tests(name) and not test_files.is_config(name)
        if not is_product or difference.is_generated() or not test_files.language_of(name):
            continue
        if difference.is_added():
            entries[difference.stored_as] = difference.new
        elif difference.is_edit():
            text = new_names.add_to(*difference.texts(project))
            entries[difference.stored_as] = patches.entry_with_text(project, difference, text)
    return trees.edited(project, old, entries)


def with_arrivals(project: Project, start: str, start_commit: str, own: set[str], now: str) -> str:
    """Return the start with the commits that a pull or a merge has brought since.

    What those fix or break is not the work that is being judged, which is in the `own` commits.
    """
    if not start_commit:
        return start
    current = {item.stored_as: item.new for item in trees.differences(project, start, now)}
    entries = {}
    for tip in _arrived_tips(project, start_commit, set(own)):
        fork = git.ask_line(project.root, "merge-base", start_commit, tip)
        differs_at_start = set(trees.changed(project, fork, start))
        for arrival in trees.differences(project, fork, tip):
            if arrival.name not in differs_at_start:
                entries[arrival.name] = arrival.new
            elif arrival.name in current:  # the two cannot be told apart, so it proves nothing
                entries[arrival.name] = current[arrival.name]
    return trees.edited(project, start, entries)


def _arrived_tips(project: Project, start_commit: str, own: set[str]) -> list[str]:
    """Return the newest commits of HEAD that were not made here since the start, oldest first."""
    listing = git.ask(project.root, "rev-list", "--parents", "HEAD", f"^{start_commit}", "--")
    if not listing:
        return []
    arrived: dict[str, list[str]] = {}  # and the parents of each
    for row in reversed(listing.splitlines()):
        commit, *parents = row.split()
        merges_own_work = len(parents) > 1 and not own.isdisjoint(parents)
        if commit in own or merges_own_work:
            own.add(commit)
        else:
            arrived[commit] = parents
    ancestors = {parent for parents in arrived.values() for parent in parents}
    return [commit for commit in arrived if commit not in ancestors]


def made_here(project: Project, start_commit: str, since: float, in_any_worktree: bool) -> set[str]:
    """Return the commits that were made in this worktree since a time."""
    if not start_commit:
        return set()
    reflogs = "--all" if in_any_worktree else "HEAD"
    log = ("log", "-g", reflogs, "-2000", "--no-show-signature", "--format=%H %ct %gs")
    moves = git.ask(project.root, *log) or ""
    commits = re.findall(_MADE_HERE, moves)
    if trees.head(project) not in moves:  # there is no reflog, so go by what was last fetched
        fetched = [f"^{commit}" for commit in git.resolve(project.root, "FETCH_HEAD").split()]
        listing = ("rev-list", "--timestamp", "HEAD", f"^{start_commit}", *fetched, "--")
        rows = (git.ask(project.root, *listing) or "").splitlines()
        commits = [row.split()[::-1] for row in rows]
    return {commit for commit, made_at in commits if int(made_at) >= int(since)}


class BeforeEdits:
    """The working tree with the agent's edits to some files taken back, by the journal.

    tree   empty if the earlier content of one of them is not known
    since  when the first of those edits was seen; 0 if that is not known
    """

    def __init__(self, project: Project, now: str, files: Collection[str], turn: int) -> None:
        self.project = project
        self.since = 0.0
        self.tree = ""
        earlier = self._earlier_records(files, turn)
        head = trees.head(project)
        if not head and not earlier.keys() >= set(files):
            return
        # The journal has no record of an edit from before its first checkpoint.
        entries = {
            difference.name: difference.old
            for difference in trees.differences(project, head, now)
            if difference.name in files
        }
        for name, record in earlier.items():
            entry = patches.entry_of(project, record, like=now)
            if not entry:
                return
            is_apart = trees.has_file(project, now, trees.IN_SUBMODULES + name)
            entries[trees.IN_SUBMODULES + name if is_apart else name] = entry
        self.tree = trees.edited(project, now, entries)

    def _earlier_records(self, files: Collection[str], turn: int) -> dict[str, Record | None]:
        earlier: dict[str, Record | None] = {}
        for entry in reversed(history.read(self.project)):
            if entry["turn"] < turn or entry["title"] == KITS_TITLE:  # which follows an edit
                continue
            names = [name for name in entry["files"] if name in files]
            if entry["by"] == "git" and earlier:
                break  # before it, the other files were different too
            for name in names:
                # Someone else's change stays, unless no other is on record.
                if entry["by"] != "other" or name not in earlier:
                    earlier[name] = entry["files"][name][0]
                    self.since = entry["at"]
        return earlier
