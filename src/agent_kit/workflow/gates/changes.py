"""Gates on the diff: where it reaches, whether it was reviewed, and whether it is committed."""

from __future__ import annotations

from agent_kit import source
from agent_kit.guard.paths import covers
from agent_kit.journal import trees
from agent_kit.wording import listed
from agent_kit.workflow.gates import GateResult, failed, passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.step import Step
    from agent_kit.workflow.evidence import Evidence
    from agent_kit.workflow.state.proof import Review

MAX_REVIEW_ROUNDS = 2


def in_paths(evidence: Evidence) -> GateResult:
    from agent_kit.journal.authorship import Writers

    step = evidence.step
    outside = files_outside_paths(evidence)
    if outside:
        writers = Writers(evidence.project, evidence.run.baselines.started_at)
        if writers.has_seen_agent():  # what someone else wrote and is committed is only reviewed
            outside = [file for file in outside if not writers.is_someone_elses(file)]
    if outside:
        return failed(
            f"Step {step.id} owns {', '.join(step.paths)}, and these changed too: "
            f"{listed(outside)}. Undo that, or add them to its Paths in PLAN.md and say why."
        )
    return passed()


def files_outside_paths(evidence: Evidence) -> list[str]:
    """Return the changed code that the step does not own. A test file of this run's is welcome."""
    from agent_kit.testing import test_files

    step = evidence.step
    owned = step.paths + step.test_files() + evidence.run.acceptance.files
    not_its_work = _stubs_left_by_a_change(evidence) | _pulled_files(evidence)
    start = evidence.run.baselines.start_tree
    outside = []
    for file in evidence.changed_code(evidence.base):
        if not source.is_code(file) or file in not_its_work or _is_covered(file, owned):
            continue
        if not test_files.is_test(file) or evidence.has_file(start, file):
            outside.append(file)
    return outside


def _pulled_files(evidence: Evidence) -> set[str]:
    """Return the files that are just as a pull or a merge during the run has brought them."""
    from agent_kit.workflow import other_tasks

    project = evidence.project
    start = evidence.run.baselines.start_tree
    pulled = other_tasks.start_with_arrivals(project, evidence.run, evidence.tree)
    return set(trees.changed(project, start, pulled)).difference(evidence.changed_files(pulled))


def _stubs_left_by_a_change(evidence: Evidence) -> set[str]:
    """A /change in the middle of one step leaves stubs in the paths of others."""
    run = evidence.run
    if not run.change.count or not run.baselines.stub_trees:
        return set()
    changed_in_step = set(evidence.changed_code(evidence.base))
    changed_since_stubs = set(evidence.changed_code(run.baselines.stub_trees[-1]))
    paths = [path for step in evidence.position.open_steps() for path in step.paths]
    return {file for file in changed_in_step - changed_since_stubs if _is_covered(file, paths)}


def files_of_step(step: Step, files: list[str]) -> list[str]:
    """Return those of the files that are within a step's paths."""
    return [file for file in files if _is_covered(file, step.paths)]


def _is_covered(file: str, paths: list[str]) -> bool:
    return any(covers(path, file) for path in paths)


def reviewed(evidence: Evidence) -> GateResult:
    files = evidence.changed_code(evidence.run.baselines.reviewed_tree)
    if not files:
        return passed()
    review = evidence.run.reviews.latest
    if not review or evidence.changed_code(review["tree"]):
        return _not_reviewed(evidence, files)
    if review["verdict"] == "block":
        return _blocked(review, evidence)
    shown = f"The reviewer passed {listed(files, 5)}."
    if evidence.run.reviews.is_reading_unknown:
        shown += " What it read could not be seen."
    return passed(shown)


def _not_reviewed(evidence: Evidence, files: list[str]) -> GateResult:
    fault = f"No review verdict for this diff ({listed(files, 5)})."
    if evidence.tree in evidence.run.reviews.in_progress.values():
        return failed(
            f"{fault} Wait for the reviewer that was started, or if it has gone, start another."
        )
    unread_tree = evidence.run.reviews.unread_tree
    if unread_tree and not evidence.changed_code(unread_tree):
        fault += " The last reviewer read no file, so tell the next to read the diff first."
    elif evidence.run.reviews.latest:
        fault += " Code changed after the last one."
    missing = [f"{fault} Start the `reviewer` agent and wait for it."]
    if evidence.position.phase.starts_on_time:
        park = evidence.project.command("park")
        missing.append(f"If that is unfinished work, set it aside: `{park}`.")
    return GateResult(missing)


def _blocked(review: Review, evidence: Evidence) -> GateResult:
    blockers = "".join(f"\n    {blocker}" for blocker in review["blockers"][:5])
    if review["round"] < MAX_REVIEW_ROUNDS:
        fault = "The review found blockers. Fix them, then ask the reviewer again."
        if locked := [
            file for file in evidence.run.acceptance.files if file in evidence.locked_files
        ]:
            fault += (
                f" A test for a fix goes in a new file, as these are locked: {listed(locked, 5)}."
            )
        return failed(fault + blockers)
    result = failed(
        f"The second review still has blockers, so the person decides. End your turn.{blockers}"
    )
    result.question = (
        f"Two review rounds left blockers:{blockers}\nType /step to have them fixed, or /step "
        "override REASON."
    )
    return result


def committed(evidence: Evidence) -> GateResult:
    if files := [file for file in evidence.work_since(evidence.head) if source.is_code(file)]:
        return failed(f"Not committed: {listed(files)}. {_how_to_commit(evidence)}")
    if ignored := _ignored_source_of_step(evidence):
        return failed(
            f"git ignores {listed(ignored)}, so no commit and no review has it. Stop ignoring it, "
            "or if it is build output, take it out of the step's Paths."
        )
    if others := evidence.others_code():
        return passed(f"Left out, as someone else's and not committed: {listed(others, 5)}.")
    return passed()


def _ignored_source_of_step(evidence: Evidence) -> list[str]:
    if evidence.side_build or not evidence.position.current_step():  # a lane runs in a clean copy
        return []
    differences = trees.differences(evidence.project, evidence.base, evidence.tree)
    added = [item.name for item in differences if item.is_generated() and item.is_added()]
    return files_of_step(evidence.step, added)


def _how_to_commit(evidence: Evidence) -> str:
    return f'To commit and check: `{evidence.project.command("check")} --commit "MESSAGE"`'


def tree_clean(evidence: Evidence) -> GateResult:
    if files := evidence.work_since(evidence.head):
        return failed(
            f"Not committed: {listed(files)}. Ignore what is only output. "
            + _how_to_commit(evidence)
        )
    return passed()
