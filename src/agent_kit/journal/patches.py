"""Carry changes that were made to one tree over to another."""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.files import write_bytes
from agent_kit.journal import records, trees
from agent_kit.journal.trees import Difference
from agent_kit.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.journal.history import Entry
    from agent_kit.journal.records import Record


def applied(project: Project, tree: str, changes: list[Difference]) -> tuple[str, list[str]]:
    """Return a tree with the changes, each to a different file, and the files where they clash.

    Such a file is taken whole, as its change left it.
    """
    entries = {change.stored_as: change.new for change in changes}
    by_name = {change.stored_as: change for change in changes}
    before = {change.stored_as: change.old for change in changes}
    clashes = []
    for edit in trees.differences(project, tree, trees.edited(project, tree, before)):
        change = by_name[edit.stored_as]
        merged = None
        if edit.is_edit() and change.is_edit():
            merged = _merged(project, edit.texts(project)[0], *change.texts(project))
        if merged is not None:
            entries[edit.stored_as] = entry_with_text(project, edit, merged)
        elif edit.old != change.new:
            clashes.append(edit.name)
    return trees.edited(project, tree, entries), clashes


def is_applied(project: Project, tree: str, change: Difference) -> bool:
    return applied(project, tree, [change]) == (tree, [])


def _merged(project: Project, text: str, before: str, after: str) -> str | None:
    """Return a text with the change from `before` to `after`. None if that does not apply."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, name) for name in ("text", "before", "after")]
        for path, content in zip(paths, (text, before, after)):
            write_bytes(path, os.fsencode(content))
        return git.ask(project.root, "merge-file", "--stdout", *paths)


def of_journal(project: Project, entry: Entry, names: set[str], like: str) -> list[Difference]:
    """Return a step's changes to those of the named files whose content is on record."""
    changes = []
    for name in names.intersection(entry["files"]):
        old, new = (entry_of(project, record, like) for record in entry["files"][name])
        if old and new:
            changes.append(Difference(name, old, new))
    return changes


def entry_with_text(project: Project, difference: Difference, text: str) -> str:
    return f"{difference.old.split()[0]} {trees.store_text(project, text)}"


def entry_of(project: Project, record: Record | None, like: str) -> str:
    """Return a file's mode and blob, as long as the id `like`. Empty if there is no copy of it."""
    if not record or not records.is_file(record):
        return f"000000 {'0' * len(like)}"
    content = records.read(project, record)
    if content is None:
        return ""
    mode = records.git_mode(record[records.MODE])
    return f"{mode} {trees.store_text(project, os.fsdecode(content))}"
