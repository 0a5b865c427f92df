"""The commits that the kit itself makes. They hold only what a branch may keep."""

from __future__ import annotations

from agent_kit import git
from agent_kit.journal import trees
from agent_kit.project import Project
from agent_kit.rules import packs
from agent_kit.rules.change import Change
from agent_kit.secrets.locations import is_secret_file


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
    commit = trees.commit_files(project, parent, files, "Unfinished work")
    branch = f"parked-{commit[:7]}"
    git.run(project.root, "update-ref", f"refs/heads/{branch}", commit)
    return branch
