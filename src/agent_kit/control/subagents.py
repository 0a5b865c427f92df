"""The subagents that the kit briefs and listens to: the reviewer and the builders."""

from __future__ import annotations

from agent_kit import review_lines
from agent_kit.clients import Event
from agent_kit.control import active
from agent_kit.critique import lifecycle as critique
from agent_kit.guard.paths import Guarded
from agent_kit.memory import lessons, notes_file
from agent_kit.project import Project
from agent_kit.secrets.display import Masker
from agent_kit.workflow import reviews
from agent_kit.workflow.state import storage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.paths import Scope

# The reviewer may be the person's own agent, which knows nothing of the kit.
REPORT_FORM = (
    "Change nothing. Whatever else your instructions ask for, end your report with a line for "
    "each finding, `BLOCKER: path:line what goes wrong` or `SUGGESTION: path:line what would be "
    "better`, and then `VERDICT: pass`, or `VERDICT: block` if there is a blocker. The kit reads "
    "those lines."
)


def brief(event: Event, project: Project, scope: Scope) -> str:
    """Return what a subagent that has just started needs to know. Empty if nothing."""
    if event.name == "reviewer":
        return _brief_reviewer(event, project, Guarded(project.root, scope))
    return _brief_builder(event, project)


def _brief_reviewer(event: Event, project: Project, guarded: Guarded) -> str:
    if project.has_critique() and (assignment := critique.assign_lens(event, project)):
        if assignment.needs_diff:
            assignment.brief += reviews.brief_on_latest_change(project, guarded)
        return f"{assignment.brief}\n{REPORT_FORM}"
    if not active.speaking_to(event, project):
        return reviews.brief_on_latest_change(project, guarded)
    with storage.lock(project):
        position = active.require(project)
        text = reviews.begin(position, event.agent)
        active.save(position)
    return f"{text}\n{REPORT_FORM}"


def _brief_builder(event: Event, project: Project) -> str:
    from agent_kit.build_day import lanes

    if not active.speaking_to(event, project):
        return ""
    with storage.lock(project):
        position = active.require(project)
        text = lanes.assign_builder(position, event.agent, project)
        active.save(position)
    return text


def record_verdict(event: Event, project: Project) -> None:
    if project.has_critique() and critique.record_report(event, project):
        return
    if active.speaking_to(event, project):
        with storage.lock(project):
            position = active.require(project)
            reviews.end(position, event.agent, event.text, event.reading)
            active.save(position)


def keep_findings(event: Event, project: Project, scope: Scope) -> None:
    """Put a reviewer's blockers and suggestions in NOTES.md, where they outlive /clear."""
    blockers = review_lines.findings(event.text, "blocker")
    suggestions = review_lines.findings(event.text, "suggestion")
    if not blockers and not suggestions:
        return
    if event.reading == "nothing":
        return
    masker = Masker(project)  # NOTES.md is committed
    guarded = Guarded(project.root, scope)
    lessons.add(project, guarded, [f"A review found: {masker.mask(text)}" for text in blockers])
    notes_file.add_suggestions(project, guarded, [masker.mask(text) for text in suggestions])
