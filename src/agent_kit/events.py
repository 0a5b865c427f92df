"""What runs for each hook event, and in which order. Steps import what they need when they run."""

from __future__ import annotations

import json

from agent_kit import store
from agent_kit.clients import Decision, Event, claude
from agent_kit.config import DEFAULTS, Config
from agent_kit.errors import remedy_for
from agent_kit.guard import locks
from agent_kit.journal import watch
from agent_kit.project import PLUGIN, Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.before import Finding

REPEATED = 3  # refusals of one kind that make a lesson


def handle(data: bytes, client: str = "claude") -> str:
    """Answer one hook event. A failure is told in a line, and never stops work by itself."""
    host = claude
    if client == "codex":
        from agent_kit.clients import codex as host  # type: ignore[no-redef]
    decision = Decision()
    name = "PreToolUse" if b'"PreToolUse"' in data else ""
    could_write = True
    try:
        payload = json.loads(data)
        name = payload["hook_event_name"]
        could_write = payload.get("tool_name") not in claude.READ_TOOLS
        for event in host.read(payload):
            hook = Hook(event, decision)
            for step in STEPS.get(event.kind, ()):
                try:
                    step(hook)
                except Exception as error:
                    _failed(step.__name__, error, decision, could_write)
    except Exception as error:
        _failed("guard" if name == "PreToolUse" else "hook", error, decision, could_write)
    return host.reply(name, decision)


def _failed(step: str, error: Exception, decision: Decision, could_write: bool) -> None:
    remedy = remedy_for(error) or "Run: agent-starter doctor"
    said = f'the step "{step.replace("_", " ")}" failed ({error}). {remedy}'
    decision.to_person.append(said)
    if step == "guard" and could_write:
        decision.stop("ask", f"This call could not be checked, so a person decides: {said}")


class Hook:
    def __init__(self, event: Event, decision: Decision) -> None:
        self.event, self.decision = event, decision
        self.project = Project(event.cwd)
        self.config = Config(self.project)
        locked, locks_error = locks.read(self.project)
        self.errors = " ".join(filter(None, (self.config.error, locks_error)))
        self.scope = watch.scope_in_force(self.project, self.config.scope(locked))
        self.finding: Finding | None = None

    def name_errors(self) -> None:
        news = store.is_news(self.project, self.event.session, "errors", self.errors or None)
        if news and self.errors:
            self.decision.tell_both(self.errors)

    def guard(self) -> None:
        from agent_kit.guard import before

        event = self.event
        finding = self.finding = before.judge(event.calls[0], event.cwd, self.project, self.scope)
        try:
            self._judge_further(finding)
        finally:  # a fault in a later judge must not lose a refusal
            if finding.verdict == "ask" and not event.can_ask:
                finding.verdict = "deny"  # the client would take the question for a yes
            if finding.verdict:
                self.decision.stop(finding.verdict, f"{finding.reason} {self.errors}".strip())

    def _judge_further(self, finding: Finding) -> None:
        event, project = self.event, self.project
        if project.has_workflow():
            from agent_kit.flow import permission

            permission.judge(event, project, self.config, finding)
        if project.has_critique():
            from agent_kit import critique

            critique.forbid_writes(event, project, finding)
        if any(self.config.rules.values()):
            from agent_kit.rules import verdict

            verdict.before(event, project, self.config.rules, finding, self.decision)
        if PLUGIN:
            from agent_kit import plugin

            plugin.allow_review_diff(event, project, finding)

    def log_refusal(self) -> None:
        finding = self.finding
        if finding and finding.verdict in ("deny", "ask") and self.event.session != claude.PROBE:
            from agent_kit.guard import refusals

            count = refusals.record(self.project, self.event.calls[0].id, finding)
            if count >= REPEATED and finding.lesson:
                self.learn([finding.lesson])

    def watch_before(self) -> None:
        event, finding, call = self.event, self.finding, self.event.calls[0]
        # With no finding the guard broke, and the watch is all that stands behind the command.
        if not call.command or (finding and (finding.verdict == "deny" or finding.reads_only)):
            return
        from agent_kit.journal import edits

        proposed = finding.proposed if finding else []
        watch.begin(event, call, self.project, self.scope, self.decision, proposed)
        edits.mark_start(event, self.project)

    def watch_after(self) -> None:
        watch.end(self.event, self.event.calls[0], self.project, self.decision)

    def watch_between(self) -> None:
        watch.between(self.event, self.project, self.scope, self.decision)

    def keep_hooks_on(self) -> None:
        from agent_kit.guard import settings

        settings.check(self.event.name, self.project, self.decision)

    def typed_command(self) -> None:
        event = self.event
        # Two differently worded handlers may both be given it, and a cut must happen once.
        words = [event.prompt, event.name, event.text]
        again = event.prompt and not store.is_news(self.project, event.session, "typed", words)
        if event.agent or (again and event.name == "step" and event.text):
            return
        from agent_kit import typed

        typed.obey(event, self.project, self.decision)

    def keep_workflow_going(self) -> None:
        if self.project.has_workflow():
            from agent_kit.flow import moments

            moments.tick(self.event, self.project, self.decision)

    def brief_subagent(self) -> None:
        if self.event.name in ("reviewer", "builder"):
            from agent_kit.flow import subagents

            self.decision.to_agent += filter(
                None, [subagents.brief(self.event, self.project, self.scope)]
            )

    def test_edits(self) -> None:
        from agent_kit.journal import edits

        if edits.possible(self.event, self.project):
            from agent_kit.testing import feedback

            feedback.after_batch(self.event, self.project, self.config, self.scope, self.decision)

    def context_budget(self) -> None:
        from agent_kit import context_budget

        context_budget.check(self.event, self.project, self.config, self.decision)

    def recall(self) -> None:
        from agent_kit.memory import briefing

        standing = ""
        if self.project.has_workflow():
            from agent_kit.flow import moments

            standing = moments.recall(self.project)
        remembered = briefing.lines(self.project, with_step=not standing)
        self.decision.to_agent += filter(None, [*remembered, standing])
        store.forget_old_sessions(self.project)

    def hand_over_agreement(self) -> None:
        if not self.event.reads_claude_md:
            from agent_kit.memory import briefing

            self.decision.to_agent += briefing.agreement(self.project)

    def changed_instructions(self) -> None:
        from agent_kit.memory import instructions

        instructions.check(self.event, self.project, self.decision)

    def record_review(self) -> None:
        if self.event.name == "reviewer":
            from agent_kit.flow import subagents
            from agent_kit.memory import lessons

            subagents.record_verdict(self.event, self.project)
            if not self.project.has_critique():  # which changes no file, not even NOTES.md
                self.learn(
                    [f"A review found: {text}" for text in lessons.blockers(self.event.text)]
                )

    def learn(self, texts: list[str]) -> None:
        from agent_kit.guard.paths import Guarded
        from agent_kit.memory import lessons

        lessons.add(self.project, Guarded(self.project.root, self.scope), texts)

    def new_turn(self) -> None:
        for topic in ("turn", "typed"):
            store.is_news(self.project, self.event.session, topic, None)

    def drop_critique(self) -> None:
        """One that was interrupted must not keep the agent from writing."""
        if self.project.has_critique() and not self.event.text.startswith("<task-notification>"):
            from agent_kit import critique

            critique.drop(self.event, self.project)

    def close_critique(self) -> None:
        if self.project.has_critique() and not self.event.agent:
            from agent_kit import critique

            critique.end(self.event, self.project, self.decision)

    def rules_at_stop(self) -> None:
        choice = self.config.rules
        if set(choice["packs"]) - set(DEFAULTS["packs"]) or choice["rules"]:
            from agent_kit.rules import verdict

            verdict.at_stop(self.event, self.project, choice, self.decision)

    def question_done(self) -> None:
        from agent_kit import done

        waiting = False
        if self.project.has_workflow():
            from agent_kit.flow import moments

            waiting = moments.stop(self.event, self.project, self.decision)
        if not waiting:
            done.check(self.event, self.project, self.decision)


STEPS = {
    "start": (
        Hook.name_errors,
        Hook.hand_over_agreement,
        Hook.recall,
        Hook.changed_instructions,
        Hook.watch_between,
        Hook.context_budget,
    ),
    "prompt": (
        Hook.name_errors,
        Hook.new_turn,
        Hook.drop_critique,
        Hook.changed_instructions,
        Hook.watch_between,
        Hook.keep_workflow_going,
        Hook.context_budget,
    ),
    "command": (Hook.typed_command,),
    "before": (Hook.guard, Hook.name_errors, Hook.log_refusal, Hook.watch_before),
    "after": (Hook.watch_after,),
    "batch": (
        Hook.name_errors,
        Hook.watch_between,
        Hook.test_edits,
        Hook.keep_workflow_going,
        Hook.changed_instructions,
        Hook.context_budget,
    ),
    "report": (Hook.record_review,),
    "delegate": (Hook.brief_subagent,),
    "stop": (Hook.watch_between, Hook.close_critique, Hook.rules_at_stop, Hook.question_done),
    "settings": (Hook.keep_hooks_on,),
}
