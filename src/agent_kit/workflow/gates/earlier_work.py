"""Find the work on a step that was done before /next was typed."""

from __future__ import annotations

from agent_kit import git, plan
from agent_kit.journal import trees
from agent_kit.step import Step
from agent_kit.testing.question import Question
from agent_kit.workflow.gates import EarlierWork
from agent_kit.workflow.gates.changes import files_of_step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.workflow.evidence import Evidence


def seen_to_matter(evidence: Evidence, step: Step) -> EarlierWork | None:
    """Return the earlier work, if the step's tests pass with it and one fails without it."""
    work = find(evidence, step)
    if not work:
        return None
    tests = evidence.tests_of(step)
    if any(result.status != "passed" for result in tests.values()):
        return None
    old = evidence.on_old_code(Question(tests), work.tree_without, step.test_files())
    if any(map(old.is_known_not_to_pass, tests)):
        return work
    return None


def find(evidence: Evidence, step: Step) -> EarlierWork | None:
    baselines = evidence.run.baselines
    if evidence.side_build or not baselines.start_commit or evidence.run.is_build_day:
        return None
    project = evidence.project
    differences = trees.differences(project, _commit_before(evidence, step), baselines.start_tree)
    differences = [difference for difference in differences if not difference.is_generated()]
    built = files_of_step(step, [difference.name for difference in differences])
    if not built:
        return None
    own = [item for item in differences if item.name in built or step.has_file(item.name)]
    entries = {difference.stored_as: difference.old for difference in own}
    tree = trees.edited(project, baselines.start_tree, entries)
    return EarlierWork([difference.name for difference in own], tree)


def _commit_before(evidence: Evidence, step: Step) -> str:
    """Return the commit from before the step's work. Empty if that began with the first one."""
    root = evidence.project.root
    start = evidence.run.baselines.start_commit
    log = ("log", "--no-show-signature", "--format=%H")
    if step.is_built_earlier:
        latest = git.ask_line(root, *log, "-1", start, "--", *step.paths)
        return git.resolve(root, f"{latest}^") if latest else start
    # Unless the plan says so, only a test of the step's own, written since it was planned, counts.
    others = [other for other in evidence.position.plan.steps if other is not step]
    if any(other.has_file(file) for other in others for file in step.test_files()):
        return start
    plannings = git.ask_line(root, *log, f"-S{step.title}", start, "--", plan.FILE).split()
    if plannings and any(map(step.has_file, trees.changed(evidence.project, plannings[-1], start))):
        return plannings[-1]
    return start
