"""`check --commit`: commit the run's own work, under the rules that hold for `git commit`."""

from __future__ import annotations

import shlex

from agent_kit import git
from agent_kit.clients import Call, Event
from agent_kit.errors import KitError
from agent_kit.evaluate import evaluate
from agent_kit.journal import trees
from agent_kit.memory import notes_file
from agent_kit.policy import Policy
from agent_kit.project import AGREEMENTS, LOCKS, Project
from agent_kit.testing.door import Door
from agent_kit.wording import listed
from agent_kit.workflow import branches, repository
from agent_kit.workflow.workspace import Workspace


def commit_work(workspace: Workspace, message: str) -> bool:
    """Commit what the run has changed, and no one else's files. Tell whether there was any."""
    project = workspace.project
    if not message.strip():
        raise KitError("--commit takes the commit's message.")
    _clear_open_step(workspace)
    files = workspace.work_since(workspace.head)
    others = repository.documents_of_others(workspace, files)
    files = [
        file for file in files if file not in others and not trees.is_large(project.path(file))
    ]
    files += _changed_kit_files(project)
    if not files:
        return False
    message = repository.message_for_notes(workspace, files) or message
    Door(project, workspace.config).admit("git commit")
    _ask_the_guard(project, files, message)
    try:
        branches.commit(project.root, files, "--message", message)
    except KitError as error:
        raise KitError(f"Nothing was committed. {error}") from None
    print(f"Committed {listed(files)}.")
    return True


def _clear_open_step(workspace: Workspace) -> None:
    """Keep "Building step 4" out of the commit that finishes it. Saving the run notes it afresh."""
    notes = workspace.run.notes
    if notes.open_step and workspace.project.root == workspace.position.project.root:
        notes_file.set_open_step(workspace.project, workspace.guarded, "")
        notes.set_open_step("")
        workspace.forget_tree()


def _changed_kit_files(project: Project) -> list[str]:
    """Return the locks and the project facts, which a workflow writes in the kit's own folder."""
    names = [name for name in (LOCKS, *AGREEMENTS) if name.startswith(".claude/")]
    options = ("--modified", "--others", "--exclude-standard")
    return git.paths(project.root, "ls-files", *options, "--", *names) or []


def _ask_the_guard(project: Project, files: list[str], message: str) -> None:
    add = shlex.join(["git", "add", "--", *files])
    event = Event("before_tool", project.root, "")
    event.calls = [Call("", f"{add} && {shlex.join(['git', 'commit', '-m', message])}")]
    finding = evaluate(event, project, Policy(project))
    if finding.verdict == "deny":
        raise KitError(f"Nothing was committed. {finding.reason}")
    if finding.verdict == "ask" or finding.error:
        raise KitError(
            f"Nothing was committed. {finding.reason or finding.error} Commit with git, so that "
            "the person is asked, then check."
        )
    for warning in finding.warnings:
        print(warning)
