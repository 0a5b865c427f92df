"""Plan an uninstall: remove what is ours and unedited, and list the rest."""

import json
import os
from pathlib import Path

from agent_starter import clients, git, layout, lock
from agent_starter.errors import Problem
from agent_starter.plan import private_files
from agent_starter.plan.builtin_copies import find_copies
from agent_starter.plan.changes import Change, Plan
from agent_starter.plan.files import plan_removal
from agent_starter.plan.hook_files import plan_unwiring
from agent_starter.plan.ignore_rules import plan_ignore_rules_removal
from agent_starter.plugin_files import NAME


def plan_uninstall(plan: Plan) -> None:
    old = lock.require(plan.target, "There is nothing to remove.")
    if obstacle := plan.obstacle(layout.LOCK):
        raise Problem(f"Nothing was removed: {obstacle}. Run this where the kit really is.")
    copies = find_copies(plan, old)
    plan.clears_bytecode = True
    plan.keep_folders = set(private_files.receipt(plan)["folders"])
    # The hooks are unwired first and the lock goes last, so that a rerun can finish.
    if old.is_plugin:
        plan.notes.append(
            f"The client may have a copy. Run: claude plugin marketplace remove {NAME}"
        )
    else:
        plan_unwiring(plan, old)
    for path in sorted(old.files, key=lambda path: path != layout.ENTRY):
        if path not in clients.SHARED_HOOK_FILES:
            plan_removal(plan, path, old.files[path])
        if old.files[path].state == "conflict":
            private_files.drop(plan, private_files.waiting_path(path))
    for copy in copies:
        plan.leave(copy.path, "kept", "it is your copy of a built-in file")
    if not old.is_plugin:
        plan_ignore_rules_removal(plan, old)
    _plan_state(plan, plan.target / layout.PRIVATE / "state")  # from any time without git
    if place := git.locate(plan.target):
        state = place.git_dir / "agent-starter"
        _plan_state(plan, state / "in" / place.prefix if place.prefix else state)
    private_files.drop(plan, private_files.RECEIPT)
    for file in sorted((plan.target / layout.PRIVATE).glob("review-*.diff")):
        private_files.drop(plan, plan.relative(file))

    planned = {change.path for change in plan.changes} | {private_files.IGNORE}
    stored = map(plan.relative, _files(plan.target / layout.PRIVATE))
    left = [name for name in stored if name not in planned]
    for name in left:
        plan.leave(name, "kept", "it is a backup or a record of your work")
    if not left:
        private_files.drop(plan, private_files.IGNORE)
    if plan.read(layout.TEST_LOCKS) is not None:
        plan.leave(layout.TEST_LOCKS, "kept", "it is your team's record of locked tests")
    plan.write(layout.LOCK, "removed", None)


def _plan_state(plan: Plan, folder: Path) -> None:
    """The runtime's state goes too, except earlier copies of files that have changed since."""
    try:
        wanted = (folder / "watch.json").read_text()
        json.loads(wanted)
    except (OSError, ValueError):  # with no record, any copy may be the only one
        wanted = ""
    kept = 0
    for file in _files(folder):
        kind = file.relative_to(folder).parts[0]
        if kind == "displaced" or (kind == "copies" and (not wanted or file.name in wanted)):
            kept += 1
        elif kind != "in":  # a subfolder's own kit
            name = plan.relative(file)
            plan.changes.append(Change(name, "removed", before=Change.UNREAD, listed=False))
    if kept:
        plan.notes.append(f"Earlier copies of guarded files that changed are still in {folder}.")


def _files(folder: Path) -> list[Path]:
    return [Path(top, name) for top, _, names in os.walk(folder) for name in names]
