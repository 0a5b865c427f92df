# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Gates on the diff: where it reaches, whether it was reviewed, and whether it is committed."""

from __future__ import annotations

from agent_kit.flow import trees
from agent_kit.flow.evidence import Evidence
from agent_kit.guard.paths import covers
from agent_kit.guard.watch import listed
from agent_kit.run_tests import related

MAX_ROUNDS = 2


def in_paths(evidence: Evidence) -> list[str]:
    step, project = evidence.step, evidence.project
    owned = step.paths + step.test_files() + evidence.run.acceptance
    outside = [
        file
        for file in evidence.changed_code(evidence.base)
        if not any(covers(path, file) for path in owned)
    ]
    # A new test is always welcome.
    outside = [
        f for f in outside if not related.is_test(f) or trees.holds(project, evidence.base, f)
    ]
    if not outside:
        return []
    return [
        f"Step {step.id} owns {', '.join(step.paths)}, and these changed too: {listed(outside)}. "
        "Undo that, or add them to its Paths in PLAN.md and say why."
    ]


def reviewed(evidence: Evidence) -> list[str]:
    run, review = evidence.run, evidence.run.review
    files = evidence.changed_code(run.reviewed)
    if not files:
        return []
    current = bool(review) and not evidence.changed_code(review["tree"])
    if current and review["verdict"] == "pass":
        return []
    if current:
        blockers = "".join(f"\n    {text}" for text in review["blockers"][:5])
        if review["round"] < MAX_ROUNDS:
            return [f"The review found blockers. Fix them, then ask the reviewer again.{blockers}"]
        run.question = (
            f"Two review rounds left blockers:{blockers}\nType /step to have them fixed, or /step "
            "override REASON."
        )
        return [
            f"The second review still has blockers, so the person decides. End your turn.{blockers}"
        ]
    since = " Code changed after the last one." if review else ""
    missing = [
        f"No review verdict for this diff ({listed(files, 5)}).{since} Start the `reviewer` agent "
        "and wait for it."
    ]
    if "starts-on-time" in evidence.at.phase.rules:
        missing.append(
            f"If that is unfinished work, set it aside: `{evidence.project.command('park')}`."
        )
    return missing


def committed(evidence: Evidence) -> list[str]:
    ours = set(evidence.changed_code(evidence.run.first))
    files = [file for file in evidence.changed_code(trees.head(evidence.project)) if file in ours]
    return [f"Not committed: {listed(files)}."] if files else []


def tree_clean(evidence: Evidence) -> list[str]:
    project = evidence.project
    ours = set(trees.changed(project, evidence.run.first, evidence.tree))
    files = [
        file for file in trees.changed(project, trees.head(project), evidence.tree) if file in ours
    ]
    return (
        [f"Not committed: {listed(files)}. Commit them, or ignore what is only output."]
        if files
        else []
    )
