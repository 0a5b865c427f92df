"""A runtime of the kit's that no lock records. Without its hashes, any file may hold an edit."""

import os
from collections.abc import Container

from agent_starter import layout
from agent_starter.lock import Lock
from agent_starter.plan import adoption, private_files
from agent_starter.plan.changes import Plan

NOTICE = "the runtime here is not this template's, and no lock records it"


def is_present(plan: Plan, lock: Lock) -> bool:
    return not lock.runtime and adoption.has_unrecorded_kit(plan)


def has_loose_modules(plan: Plan, lock: Lock) -> bool:
    return is_present(plan, lock) and plan.read(layout.LOOSE_PACKAGE) is not None


def plan_module_removal(plan: Plan, wanted: Container[str]) -> None:
    """Plan to back up and remove the loose modules of a runtime from before the bundle."""
    paths = []
    for top, _, names in os.walk(plan.target / layout.RUNTIME):
        for name in names:
            if name.endswith(".py") or name == "ruff.toml":
                paths.append(plan.relative(os.path.join(top, name)))
    # The package's own file goes last, so that a rerun still finds the rest.
    for path in sorted(paths, key=lambda path: (path == layout.LOOSE_PACKAGE, path)):
        disk = plan.read(path)
        if disk is not None and path not in wanted:
            private_files.back_up(plan, path, disk)
            plan.write(path, "removed", None, f"saved in {private_files.BACKUPS}/")
