"""One hook event, and the steps that can be run on it. Each imports what it needs when it runs."""

from __future__ import annotations

import os
from functools import cached_property

from agent_kit import open_runs, sessions, store
from agent_kit.clients import Decision, Event
from agent_kit.conversation import Conversation
from agent_kit.journal.calls import Calls
from agent_kit.project import PLUGIN, Project
from agent_kit.sessions import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agent_kit.guard.finding import Finding
    from agent_kit.policy import Policy
    from agent_kit.testing.project_tests import ProjectTests
    from agent_kit.testing.suites import ProjectSuite

REFUSALS_FOR_A_LESSON = 3


class Hook:
    def __init__(self, event: Event, decision: Decision) -> None:
        self.event = event
        self.decision = decision
        self.project = Project(event.cwd)
        self.conversation = Conversation(self.project, event.session)
        self.journal = Calls(event, self.project, decision)
        self.finding: Finding | None = None  # None until the guard has run, and if it broke
        self.edited: list[str] = []  # the code that the batch changed

    @cached_property
    def policy(self) -> Policy:
        """Load the policy. Some events need none."""
        from agent_kit.policy import Policy

        return Policy(self.project, self.session)

    @cached_property
    def session(self) -> Session:
        return Session(self.project, self.event.session)

    @cached_property
    def has_workflow(self) -> bool:
        return bool(open_runs.holder_in_force(self.project))

    def is_second_delivery(self) -> bool:
        """Some clients run the handlers of both settings files. A call's hooks can run twice."""
        event = self.event
        if not event.delivery or event.calls:
            return False
        return not self.conversation.update("delivery", event.delivery, event.kind + event.agent)

    def say_client_is_unknown(self) -> None:
        if self.conversation.update("errors", "unknown client"):
            self.decision.to_person.append(
                "This client runs the kit's hooks, but the kit cannot read what it sends, so "
                "nothing is guarded here. The clients that it knows are in its manual."
            )

    def close_unreported_edits(self) -> None:
        if not self.event.reports_edits:
            self.journal.end_edits()

    def show_sign_of_life(self) -> None:
        """Let a loop see that its client runs hooks, and the installer where the plugin is."""
        if PLUGIN and not self.event.is_sample:
            from agent_kit import plugin

            plugin.note_own_place(self.project)
        if pass_id := os.environ.get(sessions.PASS_VARIABLE):
            sessions.LATEST_PASS.save(self.project.shared(), {"id": pass_id})

    def follow_session(self) -> None:
        event = self.event
        self.session.note_heard(event.kind == "session_start" and event.name == "clear")

    def name_errors(self) -> None:
        """Name the faults in the policy, once for each conversation."""
        errors = self.policy.errors
        has_changed = self.conversation.update("errors", errors or None)
        if errors and has_changed:
            self.decision.tell_both(errors)

    def guard(self) -> None:
        """Decide whether the call may run."""
        from agent_kit.evaluate import evaluate

        finding = evaluate(self.event, self.project, self.policy)
        self.finding = finding
        if finding.verdict == "ask" and not self.event.can_ask:
            finding.verdict = "deny"  # the client would take the question for a yes
        if finding.verdict:
            reason = f"{finding.reason} {self.policy.errors}".strip()
            self.decision.set_verdict(finding.verdict, reason)
        self.decision.to_agent += finding.warnings
        self.decision.to_person += finding.notices
        if finding.error:
            raise finding.error

    def log_refusal(self) -> None:
        """Log a refusal, and make a lesson of one that keeps happening."""
        finding = self.finding
        if not finding or finding.verdict not in ("deny", "ask") or self.event.is_sample:
            return
        from agent_kit.guard import refusals

        self.session.count("refusals" if finding.verdict == "deny" else "questions")
        count = refusals.record(self.project, self.event.calls[0].id, finding)
        if count >= REFUSALS_FOR_A_LESSON and finding.lesson:
            self._add_lessons([finding.lesson])

    def format_before_judging(self) -> None:
        """Let a check or a review see the code as it will stay."""
        event = self.event
        is_judging = event.name == "reviewer"
        if event.kind == "before_tool":
            call = event.calls[0]
            is_check = call.may_call_kit() and "check" in call.command.split()
            is_judging = is_check and self.decision.verdict != "deny"
        if is_judging and self.has_workflow:
            from agent_kit.testing import feedback

            feedback.format_early(self.journal, self.policy.config, self.policy.scope)

    def checkpoint_before(self) -> None:
        """Take a checkpoint before a call that may run and may write."""
        call = self.event.calls[0]
        finding = self.finding
        if not (call.command or call.paths or call.tool) or self.event.is_sample:
            return
        # With no finding the guard broke, and the journal is all that stands behind the call.
        if finding and (finding.verdict == "deny" or finding.reads_only):
            return
        self.journal.begin(call, self.policy.scope, finding)

    def checkpoint_after(self) -> None:
        self.journal.end(self.event.calls[0])

    def remember_consent(self) -> None:
        """Take it for a yes that a call ran, if the person was asked about it."""
        call = self.event.calls[0]
        if call.may_call_kit():
            from agent_kit.testing import approved_hosts

            approved_hosts.note_call_ran(self.project, call.id)

    def checkpoint_after_batch(self) -> None:
        self.journal.end_batch()
        self.close_unreported_edits()

    def checkpoint_between_turns(self) -> None:
        self.journal.between_turns(self.policy.scope)

    def mask_output(self) -> None:
        """Keep the values of the secret files out of what a call returns to the agent."""
        output = self.event.calls[0].output
        if not output:
            return
        from agent_kit.secrets import locations

        paths = locations.find(self.project, self.event.cwd)
        if not paths:
            return
        from agent_kit.secrets import masking, values

        masked = masking.mask_output(output, values.in_files(paths))
        if masked != output and "secrets" in self.policy.config.rules["packs"]:
            self.decision.output = masked
            self.decision.to_agent.append(masking.NOTE)

    def hold_for_agent(self) -> None:
        """Keep what an event cannot tell the agent, until its next call."""
        to_agent = self.decision.to_agent
        if not self.event.reaches_agent:
            self.conversation.update("held", to_agent or None)
        elif self.event.client and self.event.kind == "after_batch":
            to_agent[:0] = self.conversation.load().get("held") or []
            self.conversation.update("held", None)

    def explain_names(self) -> None:
        """Say what the kit's commands are called here, where the person has their own."""
        for messages in (self.decision.to_agent, self.decision.to_person):
            if messages:
                from agent_kit import own_names

                messages += filter(None, [own_names.explain(self.project, "\n".join(messages))])

    def mask_messages(self) -> None:
        """Keep secrets off the person's screen, and out of the test output that the agent gets."""
        has_test_output = self.event.kind == "after_batch" and bool(self.decision.to_agent)
        if self.decision.to_person or has_test_output:
            from agent_kit.secrets import display

            display.mask_decision(self.project, self.decision, has_test_output)

    def relay_to_person(self) -> None:
        if self.event.unseen_turn:
            from agent_kit import relay

            relay.ask_agent(self.event, self.conversation, self.decision)

    def keep_hooks_on(self) -> None:
        from agent_kit.guard import settings

        settings.check(self.event.name, self.project, self.decision)

    def typed_command(self) -> None:
        event = self.event
        # Two differently worded handlers may both be given it, and a cut must happen once.
        typed_now = [event.prompt_id, event.name, event.text]
        is_repeat = bool(event.prompt_id) and not self.conversation.update("typed", typed_now)
        from agent_kit import own_names, typed_command

        event.name = own_names.command_meant(self.project, event.name, event.skill_file)
        if event.agent or not event.name or (is_repeat and event.name == "step" and event.text):
            return
        typed_command.handle(event, self.project, self.decision)

    def keep_workflow_going(self) -> None:
        if self.has_workflow:
            from agent_kit.control import hooks

            hooks.between_calls(self.event, self.project, self.decision)

    def follow_displaced_task(self) -> None:
        if self.edited and open_runs.has_set_aside(self.project):
            from agent_kit.control import set_aside

            set_aside.follow_displaced(self.event, self.project, self.edited, self.decision)

    def note_command(self) -> None:
        event = self.event
        if event.calls[0].command and not event.agent and self.has_workflow:
            from agent_kit.control import hooks

            hooks.after_command(event, self.project)

    def end_turn_at_card(self) -> None:
        """A turn that is ended here has no stop event, which the team's rules may need."""
        event = self.event
        asks_for_it = any(call.may_call_kit() and " --stop" in call.command for call in event.calls)
        if asks_for_it and event.can_end_turn and not event.agent and not self._has_stop_rules():
            from agent_kit.control import hooks

            hooks.end_turn_at_card(event, self.project, self.decision)

    def brief_subagent(self) -> None:
        if self.event.name in ("reviewer", "builder"):
            from agent_kit.control import subagents

            if brief := subagents.brief(self.event, self.project, self.policy.scope):
                self.decision.to_agent.append(brief)

    def test_edits(self) -> None:
        if self.session.is_off("all"):
            self.note_background_edits()
        elif edits := self.journal.take_edited_code():
            from agent_kit.testing import feedback

            policy = self.policy
            self._note_edits(feedback.after_batch(self.journal, policy.config, policy.scope, edits))

    def say_tests_are_off(self) -> None:
        """The agreement says that hooks run the tests, so the agent hears once that they do not."""
        if not self.edited:
            return
        is_off = self.session.is_off("tests")
        if self.conversation.update("tests_off", is_off or None) and is_off:
            self.decision.to_agent.append(
                "The person has turned the kit's test runs off, so nothing has tested this edit."
            )

    def lint_edits(self) -> None:
        if self.edited and self.policy.config.checks:
            from agent_kit.verify.checks import feedback

            feedback.after_edits(self.journal, self._project_tests(), self.edited)

    @cached_property
    def suites_passed_by_agent(self) -> list[ProjectSuite]:
        if not any(call.command and not call.failed for call in self.event.calls[-1:]):
            return []
        from agent_kit.testing import agent_runs

        return agent_runs.passing_suites(self.event, self.project, self.policy.config)

    def keep_agents_results(self) -> None:
        if suites := self.suites_passed_by_agent:
            from agent_kit.testing import credit

            credit.keep_results(self._project_tests(), suites, self.event.calls[-1])

    def accept_agents_test_run(self) -> None:
        if suites := self.suites_passed_by_agent:
            from agent_kit.testing import credit

            credit.cover_edits(self._project_tests(), suites)

    def note_background_edits(self) -> None:
        """Count what a job changed since the last batch as untested."""
        if edits := self.journal.take_edited_code():
            from agent_kit.testing import feedback

            self._note_edits(feedback.note_untested(self.journal, self.policy.scope, edits))

    def context_budget(self) -> None:
        from agent_kit import context_budget

        context_budget.check(self.event, self.project, self.policy.config, self.decision)

    def recall_notes(self) -> None:
        from agent_kit.memory import briefing

        self.decision.to_agent += briefing.paragraphs(self.project, with_step=not self.has_workflow)

    def recall_workflow(self) -> None:
        if self.has_workflow:
            from agent_kit.control import hooks

            if status := hooks.on_session_start(self.event, self.project, self.decision):
                self.decision.to_agent.append(status)

    def tidy_up(self) -> None:
        store.remove_stale_files(self.project)
        if not self.project.has_workflow():
            from agent_kit.workflow import pruning

            pruning.prune_unless_in_use(self.project)

    def hand_over_agreement(self) -> None:
        """Give the working agreement to a client that does not load it."""
        if files := self.event.instruction_files:
            from agent_kit.memory import briefing

            self.decision.to_agent += briefing.agreement(self.project, files)

    def changed_instructions(self) -> None:
        from agent_kit.memory import instructions

        instructions.check(self.event, self.project, self.decision)

    def record_review(self) -> None:
        if self.event.name != "reviewer":
            return
        from agent_kit.control import subagents

        subagents.record_verdict(self.event, self.project)
        if not self.project.has_critique():  # which changes no file, not even NOTES.md
            subagents.keep_findings(self.event, self.project, self.policy.scope)

    def new_turn(self) -> None:
        self.conversation.update("turn", None)
        self.conversation.update("typed", None)

    def drop_critique(self) -> None:
        """Drop a critique that was interrupted, which would keep the agent from writing."""
        if self.project.has_critique() and not self.event.is_notification():
            from agent_kit.critique import lifecycle

            lifecycle.drop(self.event, self.project)

    def close_critique(self) -> None:
        if self.project.has_critique() and not self.event.agent:
            from agent_kit.critique import lifecycle

            lifecycle.end(self.event, self.project, self.decision)

    def rules_at_stop(self) -> None:
        if self._has_stop_rules():
            from agent_kit.rules import enforce

            enforce.check_stop(self.event, self.project, self.policy.config.rules, self.decision)

    def _has_stop_rules(self) -> bool:
        """Tell whether there may be any. The default packs, as built in, have none to load."""
        from agent_kit.config import DEFAULTS

        settings = self.policy.config.rules
        has_other_packs = not set(settings["packs"]).issubset(DEFAULTS["packs"])
        has_project_packs = os.path.isdir(self.project.kit_file(".claude/kit/packs"))
        return bool(settings["rules"]) or has_other_packs or has_project_packs

    def question_done(self) -> None:
        from agent_kit import done

        if self.has_workflow:
            from agent_kit.control import hooks

            is_waiting = hooks.on_stop(self.event, self.project, self.decision)
            if is_waiting:
                return
        done.report(self.event, self.project, self.session, self.decision)

    def count_return(self) -> None:
        if self.decision.verdict == "deny":
            self.session.count("returns")

    def _note_edits(self, files: list[str]) -> None:
        if files:
            from agent_kit.verify import unreported

            self.edited = files
            unreported.note(self.project, self.event.session, files)

    def _project_tests(self) -> ProjectTests:
        from agent_kit.testing.project_tests import ProjectTests

        return ProjectTests(self.project, self.policy.config, self.event)

    def _add_lessons(self, texts: list[str]) -> None:
        from agent_kit.guard.paths import Guarded
        from agent_kit.memory import lessons

        lessons.add(self.project, Guarded(self.project.root, self.policy.scope), texts)
