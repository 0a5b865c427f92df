"""`kit.py demo`: show the room the last good commit, whatever state the working tree is in."""

from __future__ import annotations

import contextlib
from argparse import Namespace

from agent_kit import git
from agent_kit.errors import KitError
from agent_kit.journal import trees
from agent_kit.project import Project
from agent_kit.workflow.state import storage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.plan import Plan
    from agent_kit.testing.background import Background
    from agent_kit.testing.suite import Suite


def demo(project: Project, arguments: Namespace) -> bool:
    """run the plan's Demo on the last good commit; a server stays up until Ctrl-C"""
    from agent_kit.config import Config
    from agent_kit.guard.paths import Guarded
    from agent_kit.plan import Plan
    from agent_kit.testing.door import Door
    from agent_kit.testing.scratch import ScratchCopy

    plan = Plan(project)
    if not plan.demo:
        raise KitError(
            'PLAN.md has no demo. Add a line "Demo: `COMMAND`", or for a server '
            '"Demo: `COMMAND` at http://127.0.0.1:PORT/".'
        )
    config = Config(project)
    Door(project, config).admit(plan.demo)
    commit = _choose_commit(project, arguments.commit)
    guarded = Guarded(project.root, config.scope({}))
    # Ctrl-C is how a person ends a demo.
    with (
        contextlib.suppress(KeyboardInterrupt),
        ScratchCopy.clean(project, guarded, commit) as copy,
    ):
        return _show(plan, copy.suite(plan.demo))
    print("\nThe demo is stopped. It ran in a copy, so data that it saved there is not kept.")
    return True


def _choose_commit(project: Project, asked_for: str) -> str:
    """Return the commit to run, and say which it is."""
    head = git.resolve(project.root, "HEAD")
    if not head:
        raise KitError("The demo runs a commit, and nothing is committed yet.")
    if asked_for:
        commit = git.resolve(project.root, f"{asked_for}^{{commit}}")
        if not commit:
            raise KitError(f"{asked_for} is not a commit here. Leave it out for the last good one.")
        print(f"Running {asked_for} ({commit[:10]}), in a clean checkout.")
        return commit
    commit = _last_good_commit(project)
    if not commit:
        print(f"No commit has passed a check yet. Running HEAD ({head[:10]}), in a clean checkout.")
        return head
    print(f"Running the last good commit ({commit[:10]}), in a clean checkout.")
    if trees.changed_code(project, commit, head):
        print(f"HEAD has other code. To run that instead: {project.command('demo HEAD')}")
    return commit


def _last_good_commit(project: Project) -> str:
    """Return the running workflow's, or else that of the one that ended last."""
    last_ended = storage.load(project, storage.LAST_ENDED)
    for run in (storage.load_running(project), last_ended, storage.last_day(project)):
        if run and (commit := run.baselines.last_good_commit):
            return git.resolve(project.root, f"{commit}^{{commit}}")  # it may have been pruned
    return ""


def _show(plan: Plan, command: Suite) -> bool:
    from agent_kit.testing.background import Background
    from agent_kit.workflow.demo import running
    from agent_kit.workflow.demo.address import Address

    print(f"$ {plan.demo}", flush=True)
    if not plan.demo_address:
        with Background(command) as program:
            return _follow(program) or program.wait() == plan.demo_status
    try:
        with running.serve(command, Address(plan.demo_address)) as server:
            print(f"The demo is up at {plan.demo_address} until you press Ctrl-C.")
            print("Data that it saves in its own folder lasts only until then.", flush=True)
            return _follow(server.running)
    except running.DemoFailed as failure:
        raise KitError(f"`{plan.demo}` {failure}") from None


def _follow(program: Background) -> bool:
    """Print a program's output until it ends, and return whether it ended well."""
    exit_status = None
    while exit_status is None:
        exit_status = program.wait(0.2)
        print(program.new_output(), end="", flush=True)
    if exit_status:
        print(f"The demo ended with status {exit_status}.")
    return not exit_status
