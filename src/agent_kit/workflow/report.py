"""A run's closing report: each outcome beside its evidence, or marked unverified."""

from __future__ import annotations

from agent_kit import git
from agent_kit.workflow import status
from agent_kit.workflow.gates import LOOK_AT, NOT_CHECKED, STILL_FAILS
from agent_kit.workflow.gates.registry import GATES
from agent_kit.workflow.position import Position
from agent_kit.workflow.state.run import Run


def is_playbook(position: Position) -> bool:
    """Tell whether the run closes with this report. Others are handed over by their steps."""
    return position.kind.has_report and bool(_reported_gates(position))


def lines(position: Position) -> list[str]:
    run = position.run
    report = []
    if run.request:
        report.append(f"Asked for: {run.request[:200]}")
    for name in _reported_gates(position):
        report += _outcome(run, name)
    return report


def of_one_step(position: Position) -> list[str]:
    """Return how the plan stands after a run that built one step, with that step's evidence."""
    run = position.run
    gates = [name for phase in position.main_workflow.phases for name in phase.gates]
    evidence = [f"  {line}" for name in gates for line in run.gates.proofs.get(name, [])]
    first, *others = status.standings(position) or [""]
    lines = [first, *evidence, *others, *status.override_lines(position)]
    if any(GATES[name].proves_commit for name in run.gates.proofs if name in gates):
        branch = git.ask_line(position.project.root, "branch", "--show-current") or "no branch"
        lines.append(f"It is committed as {run.baselines.last_good_commit[:10]}, on {branch}.")
    return lines


def _reported_gates(position: Position) -> list[str]:
    phases = position.phases_in_play(position.main_workflow)
    names = [name for phase in phases for name in phase.gates if GATES[name].outcome]
    return list(dict.fromkeys(names))


def _outcome(run: Run, name: str) -> list[str]:
    gate = GATES[name]
    reasons = [override["reason"] for override in run.gates.overrides if override["gate"] == name]
    proof = run.gates.proofs.get(name)
    if proof and not reasons:
        heading = f"{gate.outcome}:"
        if any(line.startswith(STILL_FAILS) for line in proof):
            heading = "Not everything passes, though nothing new fails:"
        elif any(line.startswith(LOOK_AT) for line in proof):
            heading = "The tests pass, but that is not all:"
        elif any(line.startswith(NOT_CHECKED) for line in proof):
            heading += " unverified in part"
        return [heading, *(f"  {line}" for line in proof)]
    heading = f"{gate.outcome}: unverified"
    if reasons:
        heading += f" (overridden: {reasons[0]})"
    unproven = [f"  {words[0]}: unverified" for words in run.notes.of_kind(gate.proves_notes)]
    return [heading, *unproven]
