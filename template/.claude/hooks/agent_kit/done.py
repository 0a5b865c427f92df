# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""An honest "done": when the agent stops after changing code, say what is still unproven."""

from __future__ import annotations

from agent_kit import store
from agent_kit.guard import watch
from agent_kit.hosts import Decision, Event
from agent_kit.project import Project


def check(event: Event, project: Project, decision: Decision) -> None:
    name = store.session(event.session)
    if not store.load(project, name).get("turn"):
        return
    gaps = _gaps(project)
    with store.Locked(project, name) as known:
        # The agent is sent back once for each set of gaps, and never twice in a row.
        again = bool(gaps) and not event.repeated and known.get("gaps") != gaps
        known.update(gaps=gaps, turn=again and "worked")
    if again:
        reason = "\n".join(f"- {gap}" for gap in gaps)
        decision.stop(
            "deny",
            f"Before you finish:\n{reason}\nPut that right if you can. If you cannot, or it is "
            "meant to be so, tell the person plainly what is not verified.",
        )
    if gaps:
        decision.to_person.append(
            "implemented, unverified. " + " ".join(gap.partition(" -> ")[0] for gap in gaps)
        )


def _gaps(project: Project) -> list[str]:
    tests = store.load(project, "tests")
    gaps = []
    if names := tests.get("regressions"):
        gaps.append(f"Tests that should pass do not: {watch.listed(names, 5)}.")
    if names := watch.unresolved(store.load(project, "watch")):
        gaps.append(
            f"Guarded files are changed: {watch.listed(names, 5)}. -> Run "
            f"`{project.command('restore')}`, or ask the person to type /unlock."
        )
    if names := tests.get("untested"):
        if tests.get("runnable"):
            gaps.append(
                f"No test run has covered {watch.listed(names, 5)}."
                f" -> Run `{project.command('test')}`."
            )
        else:
            gaps.append(
                "There are no tests to run. -> Add one, or set test_command in .claude/guard.json."
            )
    return gaps
