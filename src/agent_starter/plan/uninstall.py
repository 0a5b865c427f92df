"""Plan an uninstall: remove what is ours and unedited, and list the rest."""

import json
import os
import re
from pathlib import Path

from agent_starter import clients, git, layout, lock, plugin_files
from agent_starter.errors import Problem
from agent_starter.lock import Lock
from agent_starter.plan import other_tools, private_files, repository, unrecorded_runtime
from agent_starter.plan.builtin_copies import find_copies
from agent_starter.plan.changes import Change, Plan
from agent_starter.plan.files import plan_removal
from agent_starter.plan.hook_files import plan_unwiring
from agent_starter.plan.ignore_rules import plan_ignore_rules_removal

_HISTORY = "journal/history"


def plan_uninstall(plan: Plan) -> None:
    installed = lock.require(plan.target, "There is nothing to remove.")
    if obstacle := plan.obstacle(layout.LOCK):
        raise Problem(f"Nothing was removed: {obstacle}. Run this where the kit really is.")
    plan.keep_folders = set(private_files.read_receipt(plan).folders)
    plan.clears_bytecode = True
    plan.clears_cache = True

    # The hooks are unwired first and the lock goes last, so that a rerun can finish.
    if installed.is_plugin:
        command = f"claude plugin marketplace remove {plugin_files.NAME}"
        plan.notes.append(f"The client may have a copy. Run: {command}")
        _plan_files(plan, installed)
    else:
        plan_unwiring(plan, installed)
        _plan_files(plan, installed)
        _note_kept_agreement(plan, installed)
        other_tools.plan_exclusions_removal(plan, installed)
        plan_ignore_rules_removal(plan, installed)
    for folder in _state_folders(plan.target):
        _plan_state(plan, folder)
    _plan_private_files(plan)
    if plan.read(layout.TEST_LOCKS) is not None:
        plan.leave(layout.TEST_LOCKS, "kept", "it is your team's record of locked tests")
    if repository.is_made_by_init(plan.target):
        _plan_repository(plan)
    plan.write(layout.LOCK, "removed", None)


def _note_kept_agreement(plan: Plan, installed: Lock) -> None:
    for path in (layout.AGREEMENT, layout.AGREEMENT_AS_RULE, layout.AGENTS):
        is_ours = path in installed.files and not installed.files[path].is_users
        if is_ours and layout.POLICY.encode() in (plan.result(path) or b""):
            plan.notes.append(f"{path} still tells the agent of the kit's hooks. Take that out.")


def _plan_repository(plan: Plan) -> None:
    planned = {change.path: change.after for change in plan.changes if change.writes}
    if cause := repository.why_kept(plan.target, planned):
        plan.facts["repository"] = "kept"
        plan.notes.append(f"The git repository that init made stays: {cause}.")
        private_files.drop(plan, repository.RECORD)  # from now on it is the user's
    else:
        plan.facts["repository"] = "removed"


def _plan_files(plan: Plan, installed: Lock) -> None:
    if unrecorded_runtime.is_present(plan, installed):
        for path in (layout.ENTRY, layout.RUNTIME):
            plan.leave(path, "kept", "no lock records it, so it may hold your edits")
    for copy in find_copies(plan, installed):
        plan.leave(copy.path, "kept", "it is your copy of a built-in file")
    for path in sorted(installed.files, key=lambda path: path != layout.ENTRY):
        entry = installed.files[path]
        if path not in clients.SHARED_HOOK_FILES:
            plan_removal(plan, path, entry)
        if entry.state == "conflict":
            private_files.drop(plan, private_files.waiting_path(path))


def _state_folders(target: Path) -> list[Path]:
    """Return where the runtime may have kept its state."""
    folders = [target / layout.PRIVATE / "state"]  # from any time without git
    location = git.locate(target)
    if location and location.prefix:
        folders.append(location.git_dir / "agent-starter/in" / location.prefix)
    elif location:
        folders.append(location.git_dir / "agent-starter")
    return folders


def _plan_state(plan: Plan, folder: Path) -> None:
    """Remove the runtime's state, except what may be the only copy of someone's work."""
    needed_hashes = _needed_hashes(folder)
    history = folder / _HISTORY
    has_kept_copies = False
    for file in _list_files(folder):
        kind = file.relative_to(folder).parts[0]
        is_copy = file.parent.name == "copies" and kind != "in"
        is_needed_copy = is_copy and (needed_hashes is None or file.name in needed_hashes)
        # Only the history says which file a discarded copy was.
        if kind == "displaced" or is_needed_copy or (file == history and _discards(folder)):
            has_kept_copies = True
        elif kind != "in":  # a subfolder's own kit
            path = plan.relative(file)
            plan.changes.append(Change(path, "removed", before=Change.UNREAD, listed=False))
    if has_kept_copies:
        plan.notes.append(
            f"Earlier copies of files that were changed or discarded are still in {folder}. "
            "Delete that folder when you no longer need them."
        )


def _needed_hashes(folder: Path) -> set[str] | None:
    """Return the copies of changed guarded files and discarded work. None if that is not known."""
    try:
        watch_record = (folder / "watch.json").read_text()
        json.loads(watch_record)
    except (OSError, ValueError):
        return None
    return set(re.findall(r"[0-9a-f]{64}", watch_record + _discards(folder)))


def _discards(folder: Path) -> str:
    """Return the journal's lines on commands that discarded someone's work."""
    if not (folder / _HISTORY).is_file():
        return ""
    lines = (folder / _HISTORY).read_text(encoding="utf-8", errors="replace").splitlines()
    return "".join(line for line in lines if '"is_discard": true' in line)


def _plan_private_files(plan: Plan) -> None:
    folder = plan.target / layout.PRIVATE
    private_files.drop(plan, private_files.RECEIPT)
    for file in sorted(folder.glob("review-*.diff")):
        private_files.drop(plan, plan.relative(file))
    planned = {change.path for change in plan.changes} | {private_files.IGNORE}
    stored = [plan.relative(file) for file in _list_files(folder)]
    remaining = [path for path in stored if path not in planned]
    for path in remaining:
        plan.leave(path, "kept", "it is a backup or a record of your work")
    if not remaining:
        private_files.drop(plan, private_files.IGNORE)


def _list_files(folder: Path) -> list[Path]:
    return [Path(top, name) for top, _, names in os.walk(folder) for name in names]
