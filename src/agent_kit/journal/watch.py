"""The guard's second layer: tell of changes to guarded files. It never changes a file.

It cannot know who wrote: a person's save, a live database and a script all look alike. So a change
is put down to the agent only if one of its commands was running, and even then undoing it is a
separate step that keeps what it displaces.
"""

from __future__ import annotations

from agent_kit import store
from agent_kit.clients import Decision, Event
from agent_kit.conversation import Conversation
from agent_kit.journal.state import WATCH
from agent_kit.project import LOCKS, POLICY, Project
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.paths import Scope
    from agent_kit.journal.state import Author, WatchState


def scope_in_force(project: Project, configured: Scope) -> Scope:
    """Return the scope to guard. A policy that a command rewrote counts only once accepted."""
    state = WATCH.load(project)
    changed = unresolved(state)
    if POLICY in changed or LOCKS in changed:
        return state.get("scope", configured)
    return configured


def unresolved(state: WatchState) -> list[str]:
    """List the paths that a command changed, and that are neither restored nor accepted."""
    changes = state.get("changes", {})
    return sorted(name for name in changes if changes[name]["by"] == "command")


def report(event: Event, project: Project, state: WatchState, decision: Decision) -> None:
    """Tell each change once, whichever sweep found it: `kit.py lock` and `restore` sweep too."""
    by_author: dict[Author, list[str]] = {}
    for name, change in sorted(state.get("changes", {}).items()):
        if description := change.pop("news", None):
            by_author.setdefault(change["by"], []).append(f"{name} ({description})")
    if state.pop("rescued", False):
        decision.to_person.append(
            "The journal's record was damaged or missing, so the watch starts afresh. "
            f"`{project.command('undo --list')}` shows the changes that it still knows. Any "
            f"copies that it cannot place are in {store.state_path(project, 'displaced')}."
        )
    if names := by_author.get("command"):
        summary = f"Guarded files changed while that ran: {listed(names)}."
        restore_command = project.command("restore")
        decision.to_agent.append(
            f"{summary} If you did that, undo it with `{restore_command}` and write "
            "elsewhere. If the change is meant, or is not yours, leave it and ask the person to "
            "type /unlock. Until then the work is not done."
        )
        decision.to_person.append(
            f"{summary} `{restore_command}` undoes it; /unlock accepts it. "
            f'For a file that another program keeps writing, use "allowed" in {POLICY}.'
        )
        Conversation(project, event.session).mark_worked()
    if names := by_author.get("git"):
        decision.tell_both(
            f"git brought other committed content for: {listed(names)}. Nothing needs undoing."
        )
    if names := by_author.get("other"):
        decision.tell_both(
            "Guarded files changed between commands, by a person or a background job: "
            f"{listed(names)}. They stay as they are; "
            f"`{project.command('restore PATH')}` brings back an earlier copy."
        )
