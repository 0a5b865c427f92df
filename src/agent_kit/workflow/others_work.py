"""What other people have changed during a plan's run and not committed. It fails no step."""

from __future__ import annotations

from agent_kit import git, source
from agent_kit.guard.paths import covers
from agent_kit.journal import trees
from agent_kit.journal.authorship import Writers
from agent_kit.workflow.position import Position

_DOCUMENTS = (*source.KITS_DOCUMENTS, "DEMO.md", "PR.md")


def entries_before(position: Position, tree: str) -> dict[str, str]:
    """Return each such file, with its entry as it was before they changed it."""
    project = position.project
    baselines = position.run.baselines
    head = trees.head(project)
    uncommitted = {
        difference.name: difference.old
        for difference in trees.differences(project, head, tree)
        if difference.name == difference.stored_as and difference.name not in _DOCUMENTS
    }
    if not uncommitted:
        return {}
    writers = Writers(project, baselines.started_at)
    # A commit's time is rounded down, so what it holds may seem up to a second newer.
    committed_at = int(git.ask_line(project.root, "log", "-1", "--format=%ct") or -1) + 1
    names = [name for name in uncommitted if writers.is_someone_elses(name, committed_at)]
    names = [name for name in names if not _is_part_of_the_plan(position, name, writers)]
    if not names:
        return {}
    committed_since = trees.changed(project, baselines.start_commit, head) if head else []
    entries = {name: uncommitted[name] for name in names if name in committed_since}
    for difference in trees.differences(project, baselines.start_tree, tree):
        if difference.name in names:
            entries.setdefault(difference.name, difference.old)
    return entries


def _is_part_of_the_plan(position: Position, name: str, writers: Writers) -> bool:
    """Tell whether a file is a step's work whoever wrote it, as when a person pairs on it."""
    steps = position.steps
    if not writers.has_seen_agent():
        # Someone is building by hand, or with a client whose calls the kit does not see.
        places = [place for step in steps for place in step.paths + step.test_files()]
        return any(covers(place, name) for place in places)
    if current := position.current_step():
        steps = [current]
    else:
        steps = position.open_steps()
    return any(name in step.paths + step.test_files() for step in steps)
