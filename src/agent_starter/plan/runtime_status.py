"""Tell whether the runtime that a plan leaves in place can work, and say so if it cannot.

Nothing in the repository is run for this: init and diff are used on clones that no one trusts yet.
"""

from agent_starter import bundle, conflict_markers, json_text, layout, text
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
        return f"The runtime stays as it is, since {unrecorded_runtime.NOTICE}. {REMEDY}"
    for path, entry in lock.runtime.items():
        data = plan.result(path)
        if conflict_markers.has_markers(data):
            return f"{path} has conflict markers. {conflict_markers.REMEDY}"
        if data is None and not plan.obstacle(path):
            return f"{path} is missing. {REMEDY}"
        if data is None or text.fingerprint(data) == entry.sha256:
            continue
        if _is_cut_short(path, data):
            return f"{path} is cut short, so the guard cannot be relied on. {REMEDY}"
    return ""


def _is_cut_short(path: str, data: bytes) -> bool:
    if path == layout.BUNDLE:
        return not data.strip() or bundle.is_cut_short(data)
    if path == layout.ENTRY:
        return b"__main__" not in data
    return not data.strip()
