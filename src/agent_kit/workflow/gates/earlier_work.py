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
    from collections.abc import Iterator

    from agent_kit.workflow.evidence import Evidence

MAX_COMMITS = 4  # that are looked back over; each may cost a run of the step's tests
_LOG = ("log", "--no-show-signature", "--format=%H")


def seen_to_matter(evidence: Evidence, step: Step) -> EarlierWork | None:
    """Return the earlier work, if the step's tests pass with it and one fails without it."""
    for work in candidates(evidence, step):
        tests = evidence.tests_of(step)
        if any(result.status != "passed" for result in tests.values()):
            return None
        old = evidence.on_old_code(Question(tests), work.tree_without, step.test_files())
        work.red = list(filter(old.is_known_not_to_pass, tests))
        if work.red:
            return work
    return None


def candidates(evidence: Evidence, step: Step) -> Iterator[EarlierWork]:
    """Yield what may be the step's earlier work, the least first."""
    baselines = evidence.run.baselines
    if evidence.side_build or not baselines.start_commit or evidence.run.is_build_day:
        return
    project = evidence.project
    for commit, origin in _commits_before(evidence, step):
        differences = trees.differences(project, commit, baselines.start_tree)
        differences = [difference for difference in differences if not difference.is_generated()]
        if built := files_of_step(step, [difference.name for difference in differences]):
            own = [item for item in differences if item.name in built or step.has_file(item.name)]
            entries = {difference.stored_as: difference.old for difference in own}
            tree = trees.edited(project, baselines.start_tree, entries)
            yield EarlierWork([difference.name for difference in own], tree, origin)


def _commits_before(evidence: Evidence, step: Step) -> Iterator[tuple[str, str]]:
    """Yield the commits that the work may have followed, each with words for where it is."""
    root = evidence.project.root
    start = evidence.run.baselines.start_commit
    yield start, "and not committed"
    if step.is_built_earlier:
        for commit in git.ask_line(
            root, *_LOG, f"-{MAX_COMMITS}", start, "--", *step.paths
        ).split():
            yield git.resolve(root, f"{commit}^"), f"in commit {commit[:10]}"
    elif planned_in := _commit_that_planned(evidence, step):
        yield planned_in, f"since it was planned in commit {planned_in[:10]}"


def _commit_that_planned(evidence: Evidence, step: Step) -> str:
    """Return it only if tests that no other step names have been committed since."""
    others = [other for other in evidence.position.plan.steps if other is not step]
    if any(other.has_file(file) for other in others for file in step.test_files()):
        return ""
    project = evidence.project
    start = evidence.run.baselines.start_commit
    commits = git.ask_line(project.root, *_LOG, f"-S{step.title}", start, "--", plan.FILE).split()
    if commits and any(map(step.has_file, trees.changed(project, commits[-1], start))):
        return commits[-1]
    return ""
