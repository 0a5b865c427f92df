"""What the kit does to the repository unasked: a day's first commit or branch, and a tick."""

from __future__ import annotations

import re

from agent_kit import git, plan, source
from agent_kit.errors import KitError
from agent_kit.files import read_text
from agent_kit.journal import history, trees
from agent_kit.journal.authorship import Writers
from agent_kit.memory import notes_file
from agent_kit.project import Project
from agent_kit.step import Step
from agent_kit.testing import test_files
from agent_kit.testing.door import Door
from agent_kit.workflow import branches, timeline
from agent_kit.workflow.workspace import Workspace

_KITS_FOLDERS = (".claude/", ".codex/")
_PROJECT_FILES = (*source.KITS_DOCUMENTS, "AGENTS.md", "README.md", ".gitignore", ".gitattributes")
_PROJECT_ENDINGS = (".css", ".toml", ".lock")


def prepare_for_day(workspace: Workspace) -> None:
    """Give the work somewhere to go. If git refuses, the first `committed` gate shows why."""
    project = workspace.project
    try:
        if not workspace.head:
            _make_first_commit(workspace)
        elif "existing" in workspace.run.modes or git.ask_line(project.root, "remote"):
            _leave_the_trunk(workspace)
    except KitError as error:
        timeline.add(project, workspace.run, f"The repository is left as it was. {error}")


def _make_first_commit(workspace: Workspace) -> None:
    project = workspace.project
    Door(project, workspace.config).admit_tool("git commit")
    files = [file for file in source.files(project.root) if _belongs_in_history(workspace, file)]
    own_files = [file for file in files if not file.startswith(f"{_KITS_FOLDERS[0]}hooks/")]
    unfit = branches.unfit_files(project, "HEAD", own_files)
    files = [file for file in files if file not in unfit]
    if files:
        branches.commit(project.root, files, "--message", "Start the project")
        workspace.run.baselines.note_first_commit(workspace.head)
        timeline.add(project, workspace.run, "Made the first commit")


def _belongs_in_history(workspace: Workspace, file: str) -> bool:
    """Tell the kit's files and source from data and papers, which may be private."""
    if file.startswith(_KITS_FOLDERS):
        return not file.endswith(("settings.local.json", ".pyc")) and "/__pycache__/" not in file
    *folders, name = file.split("/")
    if workspace.is_input(file) or any(map(source.is_usually_ignored, folders)):
        return False
    is_source = bool(test_files.language_of(file)) or test_files.is_config(file)
    is_project_file = name in _PROJECT_FILES or name.endswith(_PROJECT_ENDINGS)
    return (is_source or is_project_file) and not source.is_clutter(file)


def _leave_the_trunk(workspace: Workspace) -> None:
    """Start a branch, unless the person is on one of their own."""
    project = workspace.project
    default = git.ask_line(project.root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    trunks = ("", *branches.TRUNKS, default.removeprefix("origin/"))
    if branches.unfinished_operation(project) or current_branch(project) not in trunks:
        return
    branch = f"build-day-{workspace.run.id[:10]}"
    if git.resolve(project.root, f"refs/heads/{branch}"):
        branch = f"build-day-{workspace.run.id}"
    git.run(project.root, "switch", "--quiet", "--no-track", "--create", branch)
    timeline.add(project, workspace.run, f"Started the branch {branch}")


def current_branch(project: Project) -> str:
    return git.ask_line(project.root, "branch", "--show-current")


def commit_tick(workspace: Workspace, step: Step | None, amends: bool = False) -> str:
    """Commit the kit's tick in PLAN.md. Return why it is left for the person, if it is."""
    project = workspace.project
    if not git.ask_line(project.root, "status", "--porcelain", "--", plan.FILE):
        return ""
    if _has_other_edits(project, plan.FILE) and _was_edited_by_a_person(workspace):
        return f"{plan.FILE} has other edits, so commit it yourself."
    options = ["--message", _in_their_style(project, f"Tick step {step}")]
    if amends:
        options = ["--amend", "--no-edit"]
    try:
        Door(project, workspace.config).admit_tool("git commit")
        branches.commit(project.root, [plan.FILE], *options)
    except KitError as error:
        return f"The tick in {plan.FILE} is not committed. {error}"
    return ""


def message_for_notes(workspace: Workspace, files: list[str]) -> str:
    """Return a true message for a commit that holds none of the work. Empty for any other."""
    project = workspace.project
    if not set(files).issubset(source.KITS_DOCUMENTS):
        return ""
    step = workspace.position.current_step()
    if step and set(files).isdisjoint(step.paths):  # its code went in with an earlier commit
        return _in_their_style(project, f"Update the plan and notes for step {step}")
    if not any(_has_other_edits(project, file) for file in files):
        return _in_their_style(project, "Update the plan and notes")
    return ""


def _in_their_style(project: Project, message: str) -> str:
    """Follow Conventional Commits if the last commit does, as a git hook may insist on that."""
    last = git.ask_line(project.root, "log", "-1", "--no-show-signature", "--format=%s")
    if re.match(r"[a-z]+(?:\(.+\))?!?: ", last):
        return f"docs: {message.lower().partition('. ')[0]}"
    return message


def documents_of_others(workspace: Workspace, files: list[str]) -> list[str]:
    """Return the kit's documents in which only a person has written. A day's are all its own."""
    if workspace.run.is_build_day:
        return []
    project = workspace.project
    writers = Writers(project, workspace.run.baselines.started_at)
    documents = [file for file in files if file in source.KITS_DOCUMENTS]
    documents = [file for file in documents if writers.is_someone_elses(file)]
    return [file for file in documents if _has_other_edits(project, file)]


def _has_other_edits(project: Project, file: str) -> bool:
    """Tell whether a document differs from the committed one by more than the kit's own marks."""
    committed = git.ask(project.root, "show", f"HEAD:./{file}") or ""
    return _own_words(committed) != _own_words(read_text(project.path(file)))


def _own_words(text: str) -> list[str]:
    written = " ".join(notes_file.written_lines(text.removeprefix("\ufeff")))
    return re.sub(r"\[ ?[xX~-]? ?\]", "", written).split()


def _was_edited_by_a_person(workspace: Workspace) -> bool:
    """The tick itself is not on record yet: it came after the gates' last look at the files."""
    project = workspace.project
    baselines = workspace.run.baselines
    authors = history.authors_since(project, baselines.started_at).get(plan.FILE, set())
    was_uncommitted = plan.FILE in trees.changed(project, workspace.head, baselines.start_tree)
    return "other" in authors or (was_uncommitted and "agent" not in authors)
