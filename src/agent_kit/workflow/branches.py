"""The commits that the kit itself makes. They hold only what a branch may keep."""

from __future__ import annotations

import os

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.project import Project
from agent_kit.rules import packs
from agent_kit.rules.change import Change
from agent_kit.secrets.locations import is_secret_file

TRUNKS = ("main", "master", "trunk", "develop")
_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_STAND_IN_AUTHOR = ("-c", "user.name=agent-starter", "-c", "user.email=agent-starter@localhost")


def has_author(root: str) -> bool:
    return git.ask(root, "var", "GIT_COMMITTER_IDENT") is not None


def _author(root: str) -> tuple[str, ...]:
    """Return the settings that let git commit on a machine where no one has told it their name."""
    if has_author(root):
        return ()
    return _STAND_IN_AUTHOR


def commit(root: str, files: list[str], *options: str) -> None:
    """Commit just these files, with the project's own git hooks. What else is staged stays so."""
    tracked = set(git.run(root, "ls-files", "-z").split("\0"))
    new = [name for name in files if name not in tracked and os.path.lexists(f"{root}/{name}")]
    _run_on_files(root, new, "add", "--intent-to-add")
    try:
        _run_on_files(root, files, *_author(root), "commit", "--quiet", *options)
    except KitError:
        _run_on_files(root, new, "rm", "--quiet", "--cached")
        raise
    # If a git hook has rewritten and staged a file, git leaves the earlier text in the index.
    _run_on_files(root, files, "reset", "--quiet")


def _run_on_files(root: str, files: list[str], *command: str) -> None:
    if files:
        paths = "\0".join(f":(literal){file}" for file in files)
        git.run(root, *command, "--pathspec-from-file=-", "--pathspec-file-nul", feed=paths)


def unfinished_operation(project: Project) -> str:
    """Name what git is in the middle of, such as "merge". Empty if nothing."""
    for marker, name in _UNDER_WAY.items():
        if os.path.exists(os.path.join(project.git_dir, marker)):
            return name
    return ""


def merge(root: str, other: str, message: str) -> None:
    """Merge a commit. If that fails, the checkout is left as it was."""
    settings = (*_author(root), "-c", "merge.autoStash=false")
    try:
        git.run(root, *settings, "merge", "--no-ff", "-m", message, other)
    except KitError:
        # It may have met a conflict, or one of the project's git hooks may have refused it.
        if git.resolve(root, "MERGE_HEAD") == git.resolve(root, other):
            git.run(root, "merge", "--abort")
        raise


def unfit_files(project: Project, base: str, files: list[str]) -> list[str]:
    """Return those of the files that the kit never commits: secret ones, and large ones."""
    secret = _secret_files(project, base, files)
    return [file for file in files if file in secret or trees.is_large(project.path(file))]


def _secret_files(project: Project, base: str, files: list[str]) -> set[str]:
    """Return those of the files that are named like a secret one, or gained a secret since base."""
    if not files:
        return set()
    rules = packs.load_rules(project, {"packs": ["secrets"], "rules": [], "approved": []})
    named = {file for file in files if is_secret_file(file)}
    hits = Change(project.root, base).judge_new_text(rules)
    with_secret_text = {hit.place.rpartition(":")[0] for hit in hits}
    return named | with_secret_text.intersection(files)


def keep_on_branch(project: Project, parent: str, files: list[str]) -> str:
    """Commit files as they are now to a new branch, and return its name."""
    parked = trees.commit_files(project, parent, files, "Unfinished work")
    branch = f"parked-{parked[:7]}"
    git.run(project.root, "update-ref", f"refs/heads/{branch}", parked)
    return branch
