"""What runs for each hook event, and in which order. A step that fails is named to the person."""

from __future__ import annotations

from agent_kit.clients import Decision, registry
from agent_kit.errors import KitError, remedy_for
from agent_kit.hook import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from agent_kit.clients import EventKind
    from agent_kit.clients.protocol import Client
    from agent_kit.sessions import Part


def handle(data: bytes, client_name: str = "") -> str:
    """Answer one hook event. A failure is told in a line, and never stops work by itself."""
    client = registry.sender_of(data, client_name)()
    decision = Decision()
    try:
        for event in client.read(data):
            hook = Hook(event, decision)
            if not hook.is_second_delivery():
                _run_steps(hook, client)
    except Exception as error:
        step_name = "hook"
        if client.offers_write:
            step_name = "guard"
        _report_failure(step_name, error, decision, client)
    return client.reply(decision)


def _run_steps(hook: Hook, client: Client) -> None:
    for step in (*STEPS[hook.event.kind], *LAST_STEPS):
        try:
            if step not in SWITCHES or not hook.session.is_off(SWITCHES[step]):
                step(hook)
        except Exception as error:
            _report_failure(step.__name__.replace("_", " "), error, hook.decision, client)


def _report_failure(step_name: str, error: Exception, decision: Decision, client: Client) -> None:
    remedy = remedy_for(error)
    cause = str(error)
    if not remedy and not isinstance(error, KitError):
        from agent_kit import error_log

        cause = error_log.describe(error, step_name)
    message = f'the step "{step_name}" failed ({cause}). {remedy or "Run: agent-starter doctor"}'
    decision.to_person.append(message)
    if step_name == "guard" and client.offers_write:
        if client.takes_ask_for_yes:
            decision.set_verdict("deny", f"This call could not be checked: {message}")
        else:
            reason = f"This call could not be checked, so a person decides: {message}"
            decision.set_verdict("ask", reason)


STEPS: dict[EventKind, tuple[Callable[[Hook], None], ...]] = {
    "session_start": (
        Hook.follow_session,
        Hook.name_errors,
        Hook.hand_over_agreement,
        Hook.recall_notes,
        Hook.recall_workflow,
        Hook.tidy_up,
        Hook.changed_instructions,
        Hook.checkpoint_between_turns,
        Hook.context_budget,
    ),
    "session_end": (Hook.follow_session,),
    "prompt": (
        Hook.follow_session,
        Hook.name_errors,
        Hook.new_turn,
        Hook.drop_critique,
        Hook.changed_instructions,
        Hook.checkpoint_between_turns,
        Hook.keep_workflow_going,
        Hook.context_budget,
    ),
    "typed_command": (Hook.typed_command,),
    "before_tool": (
        Hook.guard,
        Hook.name_errors,
        Hook.log_refusal,
        Hook.format_before_judging,
        Hook.checkpoint_before,
    ),
    "after_tool": (
        Hook.mask_output,
        Hook.checkpoint_after,
        Hook.remember_consent,
        Hook.note_command,
    ),
    "after_batch": (
        Hook.name_errors,
        Hook.checkpoint_after_batch,
        Hook.keep_agents_results,
        Hook.test_edits,
        Hook.accept_agents_test_run,
        Hook.say_tests_are_off,
        Hook.lint_edits,
        Hook.follow_displaced_task,
        Hook.keep_workflow_going,
        Hook.changed_instructions,
        Hook.context_budget,
        Hook.end_turn_at_card,
    ),
    "subagent_start": (Hook.format_before_judging, Hook.brief_subagent),
    "subagent_stop": (Hook.record_review,),
    "stop": (
        Hook.close_unreported_edits,
        Hook.checkpoint_between_turns,
        Hook.note_background_edits,
        Hook.close_critique,
        Hook.rules_at_stop,
        Hook.question_done,
        Hook.count_return,
    ),
    "settings_change": (Hook.keep_hooks_on,),
    "unknown_client": (Hook.say_client_is_unknown,),
}
LAST_STEPS = (
    Hook.show_sign_of_life,
    Hook.hold_for_agent,
    Hook.explain_names,
    Hook.mask_messages,
    Hook.relay_to_person,
)
# The steps that `/kit off` leaves out. The guard, the tests and the receipt look for themselves.
SWITCHES: dict[Callable[[Hook], None], Part] = {
    Hook.lint_edits: "tests",
    Hook.rules_at_stop: "rules",
    Hook.format_before_judging: "all",
    Hook.recall_notes: "all",
    Hook.changed_instructions: "all",
    Hook.context_budget: "all",
}
