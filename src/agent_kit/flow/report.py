"""A playbook's closing report: each outcome beside its evidence, or marked unverified."""

from __future__ import annotations

from agent_kit.flow.position import Position

# What it means to the person that a gate has passed. Other gates are only steps on the way.
OUTCOMES = {
    "fails-on-old-code": "A test shows the fix",
    "criteria-met": "Each acceptance criterion holds",
    "same-results": "The tests see no change",
    "tests-untouched": "No test was edited",
    "faster": "It is faster",
    "fault-caught": "The tests catch more than they did",
    "no-regression": "Nothing else broke",
    "reviewed": "This diff was reviewed",
    "checks-ran": "The team's checks pass",
    "no-secrets": "No secret is in the diff",
    "pr-written": "The pull request is written",
}


def _gates(at: Position) -> list[str]:
    gates = [gate for phase in at.phases(at.main) for gate in phase.gates if gate in OUTCOMES]
    return list(dict.fromkeys(gates))


def is_due(at: Position) -> bool:
    """Whether this is a playbook. A day, or a step of a plan, is handed over by its steps."""
    return not at.run.demo and at.run.workflow != "next" and bool(_gates(at))


def lines(at: Position) -> list[str]:
    run = at.run
    found = [f"Asked for: {run.request[:200]}"] if run.request else []
    for gate in _gates(at):
        reason = next((each["reason"] for each in run.overrides if each["gate"] == gate), "")
        if run.proofs.get(gate) and not reason:
            found += [f"{OUTCOMES[gate]}:", *(f"  {line}" for line in run.proofs[gate])]
            continue
        found.append(
            f"{OUTCOMES[gate]}: unverified" + (f" (overridden: {reason})" if reason else "")
        )
        if gate == "criteria-met":
            found += [f"  {text}: unverified" for text, _ in run.notes.get("criterion", ())]
    return found
