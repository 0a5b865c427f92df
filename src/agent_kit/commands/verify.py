"""The command that CI and pre-commit run. Its docstring is its help."""

from __future__ import annotations

import argparse
import json

from agent_kit import git
from agent_kit.config import Config
from agent_kit.errors import KitError
from agent_kit.guard import locks
from agent_kit.journal import watch
from agent_kit.journal.state import WATCH
from agent_kit.project import LOCKS, Project


def verify(project: Project, arguments: argparse.Namespace) -> bool:
    """check the locked tests, the policy and the rules, for CI and pre-commit"""
    locked_files = locks.require(project)
    faults = _lock_faults(project, locked_files)
    notes = []
    summary = f"The policy is valid. Locked files: {len(locked_files)}, all unchanged."
    config = Config(project)
    if config.error:
        faults.append(config.error)
    if arguments.base or arguments.staged:
        from agent_kit.rules.verify import check_diff
        from agent_kit.verify import changed_inputs, lifted_locks

        base = _fork_point(project, arguments.base or "HEAD")
        for report in (
            check_diff(project, config.rules, base, arguments.staged),
            lifted_locks.check(project, base, arguments.staged),
        ):
            faults += report.faults
            notes += report.notes
        notes += changed_inputs.describe(project, config, base, arguments.staged)
        summary += " The diff breaks no rule."
    elif not config.error:
        faults += _pack_faults(project, config)
    if faults:
        summary = faults[-1]  # doctor shows one line

    if arguments.json:
        fields = {"ok": not faults, "faults": faults, "notes": notes, "summary": summary}
        print(json.dumps(fields, indent=2))
    elif faults:
        print("\n".join([*notes, *faults]))
    else:
        print("\n".join([*notes, summary]))
    return not faults


def _fork_point(project: Project, base: str) -> str:
    """Return where this branch left `base`, so that only its own work is judged."""
    if base == "HEAD" and not git.resolve(project.root, base):
        return git.run(project.root, "mktree").strip()  # before the first commit
    merge_base = git.ask_line(project.root, "merge-base", "--end-of-options", base, "HEAD")
    return merge_base or base.strip()


def _lock_faults(project: Project, locked_files: dict[str, str]) -> list[str]:
    faults = []
    for path, damage in locks.broken(project, locked_files).items():
        faults.append(
            f"{path} is locked, but {damage}. Restore it from git, "
            f"or have a person type /unlock {path} and commit {LOCKS}."
        )
    if LOCKS in watch.unresolved(WATCH.load(project)):
        faults.append(
            f"A command changed {LOCKS}. Run `{project.command('restore')}`, "
            "or have a person type /unlock."
        )
    return faults


def _pack_faults(project: Project, config: Config) -> list[str]:
    """Name a chosen pack that cannot be used. It may have broken since guard.json was checked."""
    from agent_kit.rules import packs

    try:
        packs.load_rules(project, config.rules)
    except KitError as error:
        return [str(error)]
    return []
