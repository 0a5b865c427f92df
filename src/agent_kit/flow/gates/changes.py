"""Gates on the diff: where it reaches, whether it was reviewed, and whether it is committed."""

from __future__ import annotations

from agent_kit import source
from agent_kit.flow import trees
from agent_kit.flow.evidence import Evidence
from agent_kit.guard.paths import covers
from agent_kit.testing import test_files as related
from agent_kit.wording import listed

MAX_ROUNDS = 2


def in_paths(evidence: Evidence) -> list[str]:
    step, outside = evidence.step, outside_paths(evidence)
    if not outside:
        return []
    return [
        f"Step {step.id} owns {', '.join(step.paths)}, and these changed too: {listed(outside)}. "
        "Undo that, or add them to its Paths in PLAN.md and say why."
    ]


def outside_paths(evidence: Evidence) -> list[str]:
    step, project = evidence.step, evidence.project
    owned = step.paths + step.test_files() + evidence.run.acceptance
    excused = _stubs_of_a_change(evidence)

    def is_welcome(file: str) -> bool:
        if file in excused or any(covers(path, file) for path in owned):
            return True
        return related.is_test(file) and not trees.holds(project, evidence.base, file)

    return [file for file in evidence.changed_code(evidence.base) if not is_welcome(file)]


def _stubs_of_a_change(evidence: Evidence) -> set[str]:
    """A /change in the middle of one step leaves stubs in the paths of others."""
    run = evidence.run
    if not run.changes or not run.stubbed:
        return set()
    untouched = set(evidence.changed_code(evidence.base)) - set(
        evidence.changed_code(run.stubbed[-1])
    )
    paths = [path for step in evidence.at.open_steps() for path in step.paths]
    return {file for file in untouched if any(covers(path, file) for path in paths)}


def reviewed(evidence: Evidence) -> list[str]:
    run, review = evidence.run, evidence.run.review
    files = evidence.changed_code(run.reviewed)
    if not files:
        return []
    current = bool(review) and not evidence.changed_code(review["tree"])
    if current and review["verdict"] == "pass":
        evidence.shown.append(f"The reviewer passed {listed(files, 5)}.")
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
    files = list(filter(source.is_code, evidence.work_since(evidence.head)))
    return [f"Not committed: {listed(files)}."] if files else []


def tree_clean(evidence: Evidence) -> list[str]:
    if files := evidence.work_since(evidence.head):
        return [f"Not committed: {listed(files)}. Commit them, or ignore what is only output."]
    return []
