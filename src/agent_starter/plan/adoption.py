"""Recognise a kit that has no lock, as stock `copier copy` leaves it."""

import re

from agent_starter import clients, json_text, layout, text
from agent_starter.lock import Answers, Entry
from agent_starter.plan.changes import Plan
from agent_starter.render import Kit

_NO_STACK = "not chosen yet"  # how the agreement shows an empty answer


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
    protected = policy.get("protected")
    if json_text.is_list_of_strings(protected) and protected != [layout.DEFAULT_PROTECTED]:
        answers["protected"] = policy["protected"]

    agreement = text.decode(text.plain(plan.read(layout.AGREEMENT) or b""))
    if facts := re.search(r"(?m)^- Name: (.*)\n- Stack: (.*)$", agreement):
        answers["project_name"] = facts[1]
        answers["stack"] = facts[2].removeprefix(_NO_STACK)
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
