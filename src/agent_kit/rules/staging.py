"""Judge what a `git add` or `git commit` would record, before it runs."""

from __future__ import annotations

import os
import time

from agent_kit import git
from agent_kit.project import Project, absolute, is_within
from agent_kit.rules.change import INDEX, Change
from agent_kit.rules.rule import Hit, Rule, rules_on
from agent_kit.secrets import locations
from agent_kit.shell import UNKNOWN
from agent_kit.shell.options import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_SECONDS = 12  # for a commit's text, of the 30 that a hook has


def judge(
    rules: list[Rule], subcommand: Arguments, folder: str, will_commit: bool, project: Project
) -> list[Hit]:
    """Judge the files that the subcommand would take, and their text if a commit follows."""
    repository = (git.ask(folder, "rev-parse", "--show-toplevel") or "").rstrip("\n")
    if not repository or subcommand.has("--dry-run") or not rules_on(rules, "read", "text"):
        return []
    text_rules = []
    secret_values = []
    if will_commit:
        secret_values = _uncommitted_secrets(project)
        text_rules = [rule for rule in rules if rule.action != "warn"]
    deadline = time.monotonic() + MAX_SECONDS

    def judge_since(base: str) -> list[Hit]:
        hits = []
        for change in _changes_taken(subcommand, os.path.realpath(folder), repository, base):
            if is_within(project.root, repository):
                change.prefix = project.prefix
            change.secret_values = secret_values
            hits += change.judge_secret_files(rules)
            hits += change.judge_new_text(text_rules, deadline)
        return hits

    hits = judge_since("HEAD")
    if hits and git.resolve(repository, "MERGE_HEAD"):
        # What a merge brings in is not new.
        new_to_other_side = {str(hit) for hit in judge_since("MERGE_HEAD")}
        return [hit for hit in hits if str(hit) in new_to_other_side]
    return hits


def _uncommitted_secrets(project: Project) -> list[str]:
    """Return the values of the secret files that git does not track."""
    paths = locations.find(project)
    if not paths:
        return []
    from agent_kit.secrets import masking, values

    inside = [path for path in paths if is_within(path, project.root)]
    tracked = []
    if inside:
        tracked = git.paths(project.root, "ls-files", "--", *inside) or []
    secrets = values.in_files([path for path in paths if project.relative(path) not in tracked])
    return [secret.value for secret in secrets if masking.is_distinctive(secret.value)]


def _changes_taken(
    subcommand: Arguments, folder: str, repository: str, base: str
) -> Iterator[Change]:
    if subcommand.name == "commit":
        yield Change(repository, base, INDEX)
    if any(UNKNOWN in operand for operand in subcommand.operands):
        yield Change(repository, base, with_untracked=False)  # any tracked file may be meant
        return
    pathspecs = _pathspecs(subcommand.operands, folder, repository)
    if not pathspecs and not _takes_everything(subcommand):
        return
    with_untracked = subcommand.name == "add" and not subcommand.has("-u --update")
    change = Change(repository, base, paths=pathspecs, with_untracked=with_untracked)
    if subcommand.has("-f --force"):
        change.add_untracked(pathspecs, with_ignored=True)
    yield change


def _pathspecs(operands: list[str], folder: str, repository: str) -> tuple[str, ...]:
    """Make the operands absolute. One outside the repository is left out: git refuses it."""
    pathspecs = []
    for operand in operands:
        if operand.startswith(":"):  # git's own syntax, as in :/ or :!name
            pathspecs.append(operand)
            continue
        path = os.path.normpath(absolute(folder, operand))
        if is_within(os.path.realpath(path), repository):
            pathspecs.append(path)
    return tuple(pathspecs)


def _takes_everything(subcommand: Arguments) -> bool:
    if subcommand.operands:
        return False
    if subcommand.name == "add":
        return subcommand.has("-A --all -u --update")
    return subcommand.has("-a --all")
