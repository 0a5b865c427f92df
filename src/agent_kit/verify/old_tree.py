"""Put together the tests as they were, with their fixtures and settings, and the code as it is."""

from __future__ import annotations

import posixpath
import re

from agent_kit import git
from agent_kit.journal import trees
from agent_kit.testing import test_files
from agent_kit.verify import carrying, runner_settings
from agent_kit.verify.change import Change, ChangedFile
from agent_kit.verify.code import tokens
from agent_kit.verify.code.outline import Outline, is_import
from agent_kit.verify.code.statements import Statement
from agent_kit.verify.outlines import Versions

_DATA_FOLDERS = r"(?:fixtures?|goldens?|snapshots?|expected|test[_-]?data)_*/"
_LOADED_UNASKED = ("conftest.py", "sitecustomize.py")


class OldTestsTree:
    """
    tree         the working tree with the old tests
    files        the test files whose old tests the real tree has not run
    followed     the test files, by their old names and their new, that only follow a rename
    shared       the fixtures, snapshots and settings that differ, which may reach any test
    """

    def __init__(self, change: Change) -> None:
        outlines = change.outlines
        self._change = change
        self._outlines = outlines
        self._successors = {old.file: new for old, new in outlines.pairs_of_test_files}
        self._old = {old.file: old for old, _ in outlines.of_tests}
        self._entries: dict[str, str] = {}
        self.files: list[str] = []
        self.followed: list[str] = []
        self.shared: list[str] = []
        for file in change.files:
            self._take_back(file)
        self.tree = change.bench.now.tree
        if self.files or self.shared:
            self.tree = trees.edited(change.project, self.tree, self._entries)

    def _take_back(self, file: ChangedFile) -> None:
        commands = [suite.command for suite in self._change.tests.suites]
        if file.is_tests and file.difference.is_added():
            self._remove_new(file)
        elif file.name in self._successors:
            self._restore_source(file, Versions(self._old[file.name], self._successors[file.name]))
        elif file.is_tests or self._is_test_data(file):
            self._entries[file.difference.stored_as] = file.difference.old
            self.shared.append(file.name)
        elif (
            not file.language
            or test_files.is_config(file.name)
            or runner_settings.is_own(file.name)
        ):
            text = runner_settings.with_old_settings(
                file.name, file.old_text, file.new_text, commands
            )
            if text is not None:
                self._put(file, text)
                self.shared.append(file.name)

    def _is_test_data(self, file: ChangedFile) -> bool:
        """Tell whether a file outside the tests' folders is one that only they read."""
        if file.language or file.difference.is_added() or test_files.is_config(file.name):
            return False
        folder, name = posixpath.split(file.name)
        search = ("grep", "-lFI", "-e", name, "--", ":!.claude")
        users = (git.ask(self._change.project.root, *search) or "").splitlines()
        readers = list(filter(test_files.language_of, users))
        is_in_place = re.search(_DATA_FOLDERS, f"{folder}/") or name.endswith((".snap", ".golden"))
        return bool(readers or is_in_place) and all(map(test_files.belongs_to_tests, readers))

    def _remove_new(self, file: ChangedFile) -> None:
        """A new helper stays, since a test that was carried over may use it."""
        is_loaded = posixpath.basename(file.name) in _LOADED_UNASKED or "__mocks__/" in file.name
        has_tests = any(
            new.file == file.name and new.of_kind("test") for _, new in self._outlines.of_tests
        )
        if is_loaded or has_tests:
            self._entries[file.difference.stored_as] = file.difference.old
        if is_loaded:
            self.shared.append(file.name)

    def _restore_source(self, file: ChangedFile, versions: Versions) -> None:
        if not file.is_tests and not file.new_text:
            return  # its tests went with its code
        text = carrying.old_text_on_new_names(self._outlines, versions)
        carried = Outline(file.name, text)
        has_only_grown = versions.new.file == file.name and _has_only_grown(carried, versions.new)
        if _parts(carried, carried.root).keys() == _parts(versions.new, versions.new.root).keys():
            self.followed += [file.name, versions.new.file]
        if not file.is_tests:
            text = test_files.with_tests_of(file.name, file.new_text, text)
        self._put(file, text if text != file.old_text else None)
        if has_only_grown:
            return
        if versions.old.of_kind("test") or test_files.visible_tests(file.name, file.old_text):
            self.files.append(file.name)
        else:
            self.shared.append(file.name)

    def _put(self, file: ChangedFile, text: str | None) -> None:
        """Give a file a text, or with None its old content."""
        entry = file.difference.old
        if text:
            mode = (file.difference.new if file.difference.is_added() else entry).split()[0]
            entry = f"{mode} {trees.store_text(self._change.project, text)}"
        self._entries[file.difference.stored_as] = entry


def _has_only_grown(old: Outline, new: Outline) -> bool:
    """Tell whether a file has lost nothing, and gained only tests, imports and helpers."""
    old_parts = _parts(old, old.root)
    new_parts = _parts(new, new.root)
    if not old_parts.keys() <= new_parts.keys() or _heading(old) != _heading(new):
        return False
    old_names = {name for statement in old.root.walk() for name in tokens.names(statement.tokens)}
    return all(
        _is_inert(new, new_parts[key], old_names) for key in new_parts.keys() - old_parts.keys()
    )


def _heading(outline: Outline) -> list[str]:
    """Return the comments at the top, where build tags and a runner's pragmas are."""
    statements = outline.root.children
    return outline.text[: statements[0].start if statements else 0].split()


def _parts(outline: Outline, block: Statement) -> dict[tuple[str, ...], Statement]:
    """Return what is directly in a file, its classes and its groups, by its words and theirs."""
    parts = {}
    product = set(outline.product)
    for statement in block.children:
        definition = outline.definitions.get(statement)
        is_group = definition is not None and definition.kind in ("class", "group")
        if is_group or statement.is_expression:
            inner = _parts(outline, statement)
            parts.update({(*statement.words, *words): part for words, part in inner.items()})
        elif statement not in product and not statement.is_text():
            parts[tokens.words(statement.all_tokens)] = statement
    return parts


def _is_inert(outline: Outline, statement: Statement, old_names: set[str]) -> bool:
    """Tell whether a new part leaves the old tests as they were."""
    definition = outline.definitions.get(statement)
    if is_import(statement) or not definition:
        return is_import(statement)
    is_hook = definition.name.lower().startswith(("setup", "pytest_", "init", "testmain"))
    is_focused = "only" in statement.words or statement.first in ("fit", "fdescribe")
    # A function that nothing here calls is there for the runner, as `load_tests` is.
    is_unused = definition.kind == "function" and outline.text.count(definition.name) == 1
    is_called_unasked = is_hook or is_unused or "autouse" in statement.words
    is_shadowing = definition.name in old_names
    return not (is_focused or is_called_unasked or is_shadowing)
