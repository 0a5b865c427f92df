"""Follow the agent's writing calls, with a checkpoint before and after each."""

from __future__ import annotations

import os
import time

from agent_kit.clients import Call, Decision, Event
from agent_kit.journal import running, watch
from agent_kit.journal.state import WATCH
from agent_kit.project import Project
from agent_kit.wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.clients import Verdict
    from agent_kit.guard.finding import Finding
    from agent_kit.guard.paths import Scope
    from agent_kit.journal.state import RunningCall, WatchState
    from agent_kit.journal.sweep import Sweep

MAX_TITLE = 300
KITS_TITLE = "the formatter and the tests"  # of the call in which the kit runs those


def written_in_this_batch(project: Project) -> list[str]:
    """List what the agent has written by name, in a batch whose last hook is still to come."""
    state = WATCH.load(project)
    names = [name for call in state.get("running", {}).values() for name in call.get("edits", ())]
    by_commands = {name for owned in state.get("unchecked", {}).values() for name in owned}
    if by_commands:
        from agent_kit.journal import history

        for entry in history.read(project):
            if entry["by"] == "agent":
                written = by_commands.intersection(entry["files"])
                names += [name for name in sorted(written) if is_named_in(entry["title"], name)]
    return list(dict.fromkeys(names))


def is_named_in(command: str, file: str) -> bool:
    """Tell whether a command edited this file by name, unlike git or a generator."""
    import re

    # A search of the text, not of its words: the name may be inside a script or a heredoc.
    return os.path.basename(file) in command and not re.search(r"\bgit\s", command)


class Calls:
    """What one hook event means for the journal."""

    def __init__(self, event: Event, project: Project, decision: Decision) -> None:
        self.event = event
        self.project = project
        self.decision = decision
        self._ended_edits: list[str] = []  # the files of edits that are not among the event's calls

    def begin(self, call: Call, scope: Scope, finding: Finding | None = None) -> None:
        """Take the checkpoint before a call, and ask if it would destroy a file with no copy."""
        uncopied = finding.at_risk if finding else []
        try:
            uncopied = self._checkpoint_before(call, scope, finding)
        finally:
            if uncopied:
                from agent_kit.journal import at_risk

                cause = f"copying failed or took too long for {listed(uncopied, 3)}"
                verdict: Verdict = "ask" if self.event.can_ask else "deny"
                self.decision.set_verdict(verdict, at_risk.question(cause))

    def _checkpoint_before(self, call: Call, scope: Scope, finding: Finding | None) -> list[str]:
        """Return the files at risk that have no copy."""
        record = self._as_running(call)
        if call.paths and not record["edits"]:
            return []
        if finding:
            record["proposed"] = finding.proposed
            record["overwrites"] = finding.overwrites
        with WATCH.locked(self.project) as state:
            sweep = self._sweep(state, scope)
            sweep.only = record.get("edits")
            if finding:
                sweep.at_risk = [*finding.at_risk, *finding.worth_copying]
            checkpoint = sweep.run()
            if not running.commands(state):  # which report for themselves when they end
                self._report(state)
            state.setdefault("running", {})[call.id] = record
            _note_jobs(state, call)
        return list(filter(checkpoint.lacks_copy, finding.at_risk if finding else ()))

    def end(self, call: Call) -> None:
        """Take the checkpoint after a command, and report what it changed."""
        if call.id not in WATCH.load(self.project).get("running", {}):
            return
        with WATCH.locked(self.project) as state:
            record = state["running"].get(call.id)
            if not record or "scope" not in state:
                return
            record["at"] = time.time()  # it was running after all, however long ago it began
            for change in state.get("changes", {}).values():
                if call.id in change.get("during", ()):
                    change["by"] = "command"
                    change["news"] = "changed"
                    change["during"] = []
            sweep = self._sweep(state, state["scope"])
            sweep.only = record.get("edits")
            sweep.call_id = call.id
            sweep.run()
            del state["running"][call.id]
            _note_jobs(state, call)
            self._report(state)

    def end_batch(self) -> None:
        """Take the checkpoint after the batch's edits, which have no event of their own."""
        batch = {call.id for call in self.event.calls}
        stored = WATCH.load(self.project)
        edits = [call for call in self.event.calls if call.paths and not call.failed]
        if "scope" not in stored or (not edits and batch.isdisjoint(stored.get("running", {}))):
            return
        with WATCH.locked(self.project) as state:
            calls = state.setdefault("running", {})
            for call in edits:  # it is the agent's, even if the hook before it timed out
                calls.setdefault(call.id, self._as_running(call))
            unfinished = batch.intersection(calls)
            for call in self.event.calls:
                if call.id in unfinished and call.paths and call.failed:
                    del calls[call.id]
                    unfinished.remove(call.id)
            # A command that did not report back was most likely refused by the person.
            commands = [key for key in unfinished if "edits" not in calls[key]]
            running.give_up_on(state, commands)
            sweep = self._sweep(state, state["scope"])
            if not commands:
                sweep.only = [name for key in unfinished for name in calls[key]["edits"]]
            self._run_and_forget(sweep, list(unfinished))

    def end_edits(self) -> None:
        """Take the checkpoint after this agent's edits, if its client told only of their start."""
        owner = [self.event.session, self.event.agent]
        with WATCH.locked(self.project) as state:
            calls = state.get("running", {})
            ids = [key for key in calls if "edits" in calls[key] and calls[key]["owner"] == owner]
            if not ids or "scope" not in state:
                return
            names = [name for key in ids for name in calls[key]["edits"]]
            sweep = self._sweep(state, state["scope"])
            sweep.only = names
            self._run_and_forget(sweep, ids)
        self._ended_edits += names

    def between_turns(self, scope: Scope) -> None:
        """Forget calls that never reported back, and look for what a background job did."""
        event = self.event
        state = WATCH.load(self.project)
        is_new_turn = event.kind == "prompt" and not event.is_notification()
        should_sweep = event.kind == "session_start" or state.get("background")
        if not should_sweep and not is_new_turn and not self._abandoned(state):
            return
        with WATCH.locked(self.project) as state:
            abandoned = self._abandoned(state)
            running.give_up_on(state, abandoned)
            if event.kind == "session_start" and event.name != "compact":
                # A conversation that was closed or cleared in mid-command never reports back.
                running.give_up_on(state, list(running.calls(state)))
            if should_sweep or abandoned:
                self._run_and_forget(self._sweep(state, scope), abandoned)
            self._note_end_of_jobs(state)
            if is_new_turn:
                self._begin_turn(state)

    def _begin_turn(self, state: WatchState) -> None:
        from agent_kit.journal import history
        from agent_kit.secrets.display import mask_secrets

        # More is masked than is kept, since a secret that is cut short would not be recognised.
        prompt = mask_secrets(self.project, self.event.text[: 10 * history.MAX_PROMPT])
        history.begin_turn(self.project, state, self.event.session, prompt)
        if undone := state.pop("undone", None):
            self.decision.to_agent.append(
                f"The person ran undo, which changed {listed(undone)}. Read again before you edit."
            )

    def written_by_tools(self) -> list[str]:
        """List the files that the batch's edit tools changed."""
        calls = [call for call in self.event.calls if not call.failed]
        return [name for call in calls for name in self.project.names_of(call.paths)]

    def take_edited_code(self) -> list[str]:
        """Return the code that the agent has changed since this was last asked."""
        names = [*self.written_by_tools(), *self._ended_edits, *self._take_unchecked()]
        if not names or not self.project.may_run_code():
            return []
        from agent_kit.journal import prose

        return prose.edited_code(self.project, list(dict.fromkeys(names)))

    def _take_unchecked(self) -> list[str]:
        """Return the paths that this agent's commands and jobs have changed. It answers once."""
        keys = {running.owner_key(self.event.session, self.event.agent), running.ANYONE}
        if keys.isdisjoint(WATCH.load(self.project).get("unchecked", {})):
            return []
        with WATCH.locked(self.project) as state:
            return sorted({name for key in keys for name in state["unchecked"].pop(key, ())})

    def _as_running(self, call: Call) -> RunningCall:
        record: RunningCall = {
            "at": time.time(),
            "owner": [self.event.session, self.event.agent],
            "proposed": [],
            "title": (call.command or call.tool)[:MAX_TITLE],
            "is_kits": call.is_kits,
        }
        if call.paths:
            record["edits"] = self.project.names_of(call.paths)
        return record

    def _sweep(self, state: WatchState, scope: Scope) -> Sweep:
        from agent_kit.journal.sweep import Sweep  # late: most events take no checkpoint

        # A running command must not change the scope that it is watched by.
        if running.commands(state):
            scope = state.get("scope", scope)
        sweep = Sweep(self.project, state, scope)
        sweep.session = self.event.session
        return sweep

    def _run_and_forget(self, sweep: Sweep, call_ids: list[str]) -> None:
        sweep.run()
        for call_id in call_ids:
            del sweep.state["running"][call_id]
        self._report(sweep.state)

    def _abandoned(self, state: WatchState) -> list[str]:
        """List the calls on record that, as this event shows, will not report back."""
        abandoned = []
        for call_id, call in state.get("running", {}).items():
            is_same_agent = call["owner"] == [self.event.session, self.event.agent]
            if is_same_agent or call["at"] < time.time() - running.FORGET_SECONDS:
                abandoned.append(call_id)
        return abandoned

    def _note_end_of_jobs(self, state: WatchState) -> None:
        event = self.event
        client_has_none = event.kind == "stop" and not event.has_background_work
        if event.name == "startup" or (client_has_none and not state.get("detached")):
            state["background"] = False
            state["detached"] = False

    def _report(self, state: WatchState) -> None:
        watch.report(self.event, self.project, state, self.decision)
        for notice in state.pop("discards", ()):
            self.decision.tell_both(notice)


def _note_jobs(state: WatchState, call: Call) -> None:
    if call.background:
        state["background"] = True
    if call.detached:
        state["detached"] = True
