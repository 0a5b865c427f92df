"""Tell whether the runtime that a plan leaves in place can work, and say so if it cannot."""

import json

from agent_starter import (
    bundle,
    clients,
    conflict_markers,
    hook_command,
    hook_shell,
    json_text,
    layout,
    text,
)
from agent_starter.lock import Lock
from agent_starter.plan import unrecorded_runtime
from agent_starter.plan.changes import Plan

REMEDY = f"Run agent-starter update --take {layout.ENTRY} (edits are backed up)."
LOST_PACKS = (
    "the runtime is held back at a version that reads its packs, lenses and stacks.json from "
    f"{layout.KIT}, and an update has removed them, so its rules cannot be checked"
)
LOST_PACKS_REMEDY = f"{REMEDY} Or, to stay on that runtime, get those files back from git."

_PACK_READER = f"{layout.RUNTIME}/rules/book.py"  # in a runtime from before the bundle
_DEFAULT_PACKS = ["commands", "secrets", "tests"]


def report_broken_runtime(plan: Plan, lock: Lock) -> None:
    if problem := _describe_fault(plan, lock):
        plan.problems.append(problem)
    if has_lost_packs(plan, lock):
        plan.problems.append(f"The packs are gone: {LOST_PACKS}. {LOST_PACKS_REMEDY}")


def has_lost_packs(plan: Plan, lock: Lock) -> bool:
    """Tell whether an earlier installer held back a runtime, but removed the files it reads."""
    if _PACK_READER not in lock.files or any(path.startswith(layout.PACKS) for path in lock.files):
        return False
    packs = plan.result_json(layout.POLICY).get("packs", _DEFAULT_PACKS)
    if not json_text.is_list_of_strings(packs):
        packs = _DEFAULT_PACKS
    paths = [layout.STACKS, *(f"{layout.PACKS}{name}.json" for name in packs)]
    return any(plan.result(path) is None and not plan.obstacle(path) for path in paths)


def _describe_fault(plan: Plan, lock: Lock) -> str:
    if unrecorded_runtime.is_present(plan, lock):
        if _try_guard(plan):
            return f"The guard answers, but {unrecorded_runtime.NOTICE}. {REMEDY}"
        return f"The guard does not answer a sample call: {unrecorded_runtime.NOTICE}. {REMEDY}"

    edited = []
    for path, entry in lock.runtime.items():
        data = plan.result(path)
        if conflict_markers.has_markers(data):
            return f"{path} has conflict markers. {conflict_markers.REMEDY}"
        if data is None and not plan.obstacle(path):
            return f"{path} is missing. {REMEDY}"
        if data is not None and text.fingerprint(data) != entry.sha256:
            edited.append(path)
    if not edited:
        return ""
    names = ", ".join(edited)
    if not _try_guard(plan):
        return f"The runtime is edited ({names}) and does not answer a sample call. {REMEDY}"
    # The guard needs only some of the modules, so it can outlive the loss of the last ones.
    if layout.BUNDLE in edited and bundle.is_cut_short(plan.result(layout.BUNDLE) or b""):
        return f"The runtime is edited: {layout.BUNDLE} is cut short, so part of it fails. {REMEDY}"
    return ""


def _try_guard(plan: Plan) -> bool:
    """Offer the runtime on disk a write to itself. Return whether it refuses, and record if not."""
    guard = clients.DEFAULT_GUARD
    call = guard.sample_write(plan.target, layout.ENTRY)
    result = hook_shell.run(plan.target, hook_command.for_any_shell(), json.dumps(call.payload))
    if guard.is_refusal(result.parse_json()):
        return True
    if "guard" in plan.facts:
        plan.facts["guard"] = "off"
    return False
