"""Plan an uninstall: remove what is ours and unedited, and list the rest."""

import os
from pathlib import Path

from agent_starter import git, json_text, layout, lock, merge, private, settings, text
from agent_starter.changes import Change, Plan
from agent_starter.errors import Problem
from agent_starter.lock import Entry
from agent_starter.plan_files import plan_dropped
from agent_starter.plan_wiring import plan_ignore_rules


def plan_uninstall(plan: Plan) -> None:
    old = lock.require(plan.target)
    if obstacle := plan.obstacle(layout.LOCK):
        raise Problem(f"Nothing was removed: {obstacle}. Run this where the kit really is.")
    plan.keep_folders = set(private.receipt(plan)["folders"])
    # The hooks are unwired first and the lock goes last, so that a rerun can finish.
    _unwire(plan, layout.SETTINGS, old.files.get(layout.SETTINGS))
    _unwire(plan, layout.LOCAL_SETTINGS, None)
    for path in sorted(old.files, key=lambda path: path != layout.ENTRY):
        if path != layout.SETTINGS:
            plan_dropped(plan, path, old.files[path])
        if old.files[path].state == "conflict":
            private.drop(plan, private.waiting(path))
    plan_ignore_rules(plan, None, old.local)
    _plan_state(plan)
    private.drop(plan, private.RECEIPT)

    planned = {change.path for change in plan.changes} | {private.IGNORE}
    left = [name for name in _files(plan, plan.target / layout.PRIVATE) if name not in planned]
    for name in left:
        plan.leave(name, "kept", "it is a copy of something of yours")
    if not left:
        private.drop(plan, private.IGNORE)
    if plan.read(layout.TEST_LOCKS) is not None:
        plan.leave(layout.TEST_LOCKS, "kept", "it is your team's record of locked tests")
    plan.write(layout.LOCK, "removed", None)


def _unwire(plan: Plan, path: str, entry: Entry | None) -> None:
    disk = plan.read(path)
    if disk is None:
        return
    try:
        own = json_text.parse(disk)
        rest = settings.without_ours(own)
        if entry and entry.state != "theirs":  # a fork may have brought more than hooks
            base = settings.without_ours(json_text.parse(text.encode(entry.base)))
            rest = merge.values(base, rest, entry.had)[0]
        original = private.original(plan, path, disk)
        data = original if original is not None else json_text.rewrite(disk, rest) if rest else None
    except ValueError as error:
        plan.leave(path, "kept", f"it does not parse ({error})")
        if layout.ENTRY.encode() in disk:
            plan.problems.append(f"Take the hooks that call {layout.ENTRY} out of {path} by hand.")
        return
    if rest != own:
        action, reason = (
            ("removed", "") if data is None else ("updated", "our entries are taken out")
        )
        plan.write(path, action, data, reason)


def _plan_state(plan: Plan) -> None:
    """The runtime's state goes too, except earlier copies of files that have changed since."""
    answer = git.ask(plan.target, "rev-parse", "--show-prefix", "--absolute-git-dir")
    folder = plan.target / layout.PRIVATE / "state"
    if answer is not None:
        prefix, _, git_dir = answer.rpartition("\n")
        folder = Path(git_dir, "agent-starter", *(["in", prefix] if prefix else []))
    try:
        wanted = (folder / "watch.json").read_text()
    except (OSError, ValueError):
        wanted = ""
    kept = 0
    for name in _files(plan, folder):
        kind, *_, file = (plan.target / name).resolve().relative_to(folder.resolve()).parts * 2
        if kind == "displaced" or (kind == "copies" and file in wanted):
            kept += 1
        elif kind != "in":  # a subfolder's own kit
            plan.changes.append(Change(name, "removed", before=Change.UNREAD, listed=False))
    if kept:
        plan.notes.append(
            f"Earlier copies of {kept} guarded files that changed are still in {folder}."
        )


def _files(plan: Plan, folder: Path) -> list[str]:
    paths = (Path(top, name) for top, _, names in os.walk(folder) for name in names)
    return [Path(os.path.relpath(path, plan.target)).as_posix() for path in paths]
