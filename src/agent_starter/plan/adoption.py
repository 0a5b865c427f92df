"""Recognise a kit that has no lock, as stock `copier copy` leaves it."""

import re
from dataclasses import replace

from agent_starter import clients, json_text, layout, text
from agent_starter.lock import Answers, Entry, Lock, is_list_of_checks, is_list_of_suites
from agent_starter.plan import private_files
from agent_starter.plan.changes import Plan
from agent_starter.render import Kit

_NO_STACK = "not chosen yet"  # how the agreement shows an empty answer
_ON_MODELS = "One module calls a model"
# For each file that answers are read back from: those answers, as stock copier gives them unasked.
_DEFAULT_ANSWERS: dict[str, json_text.Object] = {
    layout.POLICY: {
        "test_command": "",
        "suites": [],
        "checks": [],
        "protected": [layout.DEFAULT_PROTECTED],
    },
    layout.AGREEMENT: {"project_name": "this project", "stack": ""},
}


def has_unrecorded_kit(plan: Plan) -> bool:
    return b"agent_kit" in (plan.read(layout.ENTRY) or b"")


def recover_answers(plan: Plan) -> Answers:
    """Return the answers that the policy and the agreement show."""
    answers = Answers()
    try:
        policy = json_text.parse(plan.read(layout.POLICY) or b"")
    except ValueError:
        policy = {}
    if isinstance(policy.get("test_command"), str):
        answers["test_command"] = policy["test_command"]
    if is_list_of_suites(policy.get("suites")):
        answers.setdefault("test_command", "")
        answers["suites"] = policy["suites"]
    if is_list_of_checks(policy.get("checks")):
        answers["checks"] = policy["checks"]
    if policy:
        protected = policy.get("protected", [layout.DEFAULT_PROTECTED])
        if json_text.is_list_of_strings(protected):
            answers["protected"] = protected

    agreement = text.decode(text.plain(plan.read(layout.AGREEMENT) or b""))
    if facts := re.search(r"(?m)^- Name: (.*)\n- Stack: (.*)$", agreement):
        answers["project_name"] = facts[1]
        answers["stack"] = facts[2].removeprefix(_NO_STACK)
        answers["calls_model"] = _ON_MODELS in agreement
    return answers


def recognise_files(plan: Plan, kit: Kit) -> dict[str, Entry]:
    """Return lock entries for the files on disk that came from the template, edited or not."""
    entries = {}
    for path, data in kit.files.items():
        # These are known by other means: the runtime by its hashes, and our hooks by their command.
        if layout.is_runtime(path) or path in clients.SHARED_HOOK_FILES:
            continue
        disk = plan.read(path)
        if disk is not None and is_copy(path, disk, data):
            entries[path] = Entry.of(data)
    return entries


def mark_users_answers(lock: Lock, detected: Answers) -> None:
    """Record the answers that only a person can have given, so that their file is never removed.

    The base is rendered from them, so its hash cannot tell an edit from an answer to copier.
    """
    for path, defaults in _DEFAULT_ANSWERS.items():
        had = {}
        for key, default in defaults.items():
            value = lock.answers.get(key, default)
            if value not in (default, detected.get(key)):
                had[key] = value
        if path in lock.files:
            lock.files[path] = replace(lock.files[path], had=had)


def back_up_overridden_policy(plan: Plan, old: Lock, new: Lock) -> None:
    """Back up the policy if an option of init replaces a value that was adopted from it."""
    entry = old.files.get(layout.POLICY)
    disk = plan.read(layout.POLICY)
    if entry is None or disk is None or plan.result(layout.POLICY) == disk:
        return
    if any(old.answers.get(key) != new.answers.get(key) for key in entry.had):
        backup = private_files.back_up(plan, layout.POLICY, disk)
        plan.notes.append(f"{layout.POLICY} had values of yours, and is saved as {backup}.")


def report_differences(plan: Plan, lock: Lock) -> None:
    """Name the adopted files that differ from their base, which may only be stale."""
    paths = []
    for path, entry in sorted(lock.files.items()):
        is_changed = text.fingerprint(plan.read(path) or b"") != entry.sha256
        if is_changed and path not in layout.DOCUMENTS:
            paths.append(path)
    if paths:
        plan.notes.append(
            f"These differ from the template, by an edit or because another build wrote them: "
            f"{', '.join(paths)}. They count as your edits; agent-starter diff --mine shows them. "
            "For the template's text, run agent-starter update --take PATH (with a backup)."
        )


def is_copy(path: str, disk: bytes, rendered: bytes) -> bool:
    """Tell whether a file has most of a rendered file's lines, or if it is JSON, of its keys."""
    expected = _parts(path, rendered)
    return 2 * len(expected & _parts(path, disk)) > len(expected)


def _parts(path: str, data: bytes) -> set[str]:
    if not path.endswith(".json"):
        return set(text.decode(text.plain(data)).splitlines()) - {""}
    try:
        return set(json_text.parse(data))
    except ValueError:
        return set()
